"""The ZIP archives that office files are: a few XML parts are read, and the rest is copied."""

import io
import zlib
from itertools import pairwise
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from lxml import etree

from mtpipe.documents.xml_files import Element
from mtpipe.errors import UserError
from mtpipe.files import MAX_DOCUMENT_BYTES, TextFile

MAX_EXPANDED_BYTES = 512 << 20  # of all members; those that are parsed have a document's limit
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # Word 97, and any later file with a password
_DAMAGE = BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError
_ENCRYPTED = 1  # a member's flag


class Archive:
    def __init__(self, file: TextFile, data: bytes, kind: str) -> None:
        self.data, self._file, self._kind = data, file, kind
        if data.startswith(_COMPOUND_FILE):
            raise file.error(f"has a password or an older format; save it as {kind} without one")
        try:
            self._zip = ZipFile(io.BytesIO(data))
        except _DAMAGE as error:
            raise self.damaged(str(error)) from None
        self._members = {member.filename: member for member in self._zip.infolist()}
        if sum(member.file_size for member in self._zip.infolist()) > MAX_EXPANDED_BYTES:
            raise self._too_large(MAX_EXPANDED_BYTES)
        self._room = MAX_DOCUMENT_BYTES
        members = sorted(self._members.values(), key=lambda member: member.header_offset)
        starts = [*(member.header_offset for member in members), self._zip.start_dir]
        self._places = list(zip(members, pairwise(starts)))

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def damaged(self, cause: str) -> UserError:
        return self._file.error(f"cannot be read as {self._kind} ({cause}); open and save it again")

    def _too_large(self, limit: int) -> UserError:
        return self._file.error(
            f"expands to over {limit >> 20} MiB; split it, if it is the right file"
        )

    def read(self, name: str) -> bytes:
        if (member := self._members.get(name)) is None:
            raise self.damaged(f"it has no {name}")
        # No office program uses the other methods, whose output zipfile does not bound.
        if member.flag_bits & _ENCRYPTED or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise self.damaged(f"{name} is encrypted, or packed in an unusual way")
        self._room -= member.file_size
        if self._room < 0:
            raise self._too_large(MAX_DOCUMENT_BYTES)
        try:
            with self._zip.open(member) as stream:
                return stream.read(member.file_size + 1)  # and no more, if that size is a lie
        except _DAMAGE as error:
            raise self.damaged(f"{name}: {error}") from None

    def parse(self, name: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True)
        try:
            return etree.fromstring(self.read(name), parser)
        except etree.XMLSyntaxError as error:
            raise self.damaged(f"{name}: {' '.join(error.msg.split())}") from None

    def with_parts(self, parts: dict[str, Element]) -> bytes:
        """The other members keep their order and their packed bytes, so images cost no time."""
        with ZipFile(output := io.BytesIO(), "w") as new:
            for member, (start, end) in self._places:
                if member.filename in parts:
                    member.extra = b""
                    new.writestr(member, _serialised(parts[member.filename]), ZIP_DEFLATED, 1)
                else:
                    member.header_offset = output.tell()
                    output.write(self.data[start:end])
                    new.filelist.append(member)
                    new.start_dir = output.tell()
        return output.getvalue()


def _serialised(root: Element) -> bytes:
    tree = root.getroottree()
    standalone = tree.docinfo.standalone or None
    return etree.tostring(tree, encoding="UTF-8", xml_declaration=True, standalone=standalone)
