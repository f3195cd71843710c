"""Compiled gettext catalogues."""

import gettext
import io
import struct
from collections.abc import Iterator

from translate.storage import base, mo

from mtpipe.documents.formats.po import catalogue_units
from mtpipe.documents.settings import ImportSettings
from mtpipe.documents.units import Unit
from mtpipe.files import TextFile


def read_units(file: TextFile, settings: ImportSettings) -> Iterator[Unit]:
    data = file.whole()
    try:
        gettext.GNUTranslations(io.BytesIO(data))  # notices a file that was cut short
        return catalogue_units(mo.mofile.parsestring(data))
    except (OSError, ValueError, LookupError, struct.error, base.ParseError):
        raise file.error("not a whole MO file; compile it again, or import the PO") from None
