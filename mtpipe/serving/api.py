"""The calls. Each takes a request's fields, and returns what goes out as JSON."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

from mtpipe.documents.segments import Document, text_of
from mtpipe.documents.settings import FillSettings
from mtpipe.errors import UserError
from mtpipe.serving.access import Refusal
from mtpipe.serving.fields import Fields, check_size
from mtpipe.serving.languages import AUTO, Detection, Languages, described, detect
from mtpipe.serving.settings import (
    MAX_ALTERNATIVES,
    MAX_CHARACTERS,
    MAX_FILE_CHARACTERS,
    MAX_SEARCHED_CHARACTERS,
    ServeSettings,
)
from mtpipe.serving.turns import SharedSystem
from mtpipe.serving.uploads import SUFFIXES, Upload
from mtpipe.system.batch import filled, requests_of
from mtpipe.system.context import consecutive

Answer = dict[str, Any]


class Api:
    def __init__(self, languages: Languages, settings: ServeSettings) -> None:
        self._languages, self._settings = languages, settings

    def languages(self) -> list[Answer]:
        targets = self._languages.targets
        return [described(code) | {"targets": targets(code)} for code in self._languages.codes]

    def frontend_settings(self) -> Answer:
        source, target = self._languages.pairs[0]
        return {
            "charLimit": MAX_CHARACTERS,
            "frontendTimeout": 500,  # milliseconds to wait after a key is pressed
            "apiKeys": bool(self._settings.key),
            "keyRequired": bool(self._settings.key),
            "suggestions": self._settings.learn,
            "filesTranslation": True,
            "supportedFilesFormat": list(SUFFIXES),
            "language": {"source": described(source), "target": described(target)},
        }

    async def detect(self, fields: Fields) -> list[Answer]:
        text = "\n".join(fields.texts("q"))
        best, *others = await asyncio.to_thread(detect, text, self._languages.codes)
        return [own._asdict() for own in (best, *(own for own in others if own.confidence))]

    async def translate(self, fields: Fields) -> Answer:
        texts, format = fields.texts("q"), fields.text("format", "text")
        if alternatives := fields.count("alternatives", MAX_ALTERNATIVES):
            check_size("with alternatives, q", sum(map(len, texts)), MAX_SEARCHED_CHARACTERS)
        if format == "text":
            system, detected = await self._system(fields, lambda _: texts)
            results = await system.results(consecutive(texts, sentences=True))
            translations = [text_of(result.segment) for result in results]
        elif format == "html":
            # The byte-order mark overrules any encoding that the page declares.
            pages = [Upload("q", text.encode("utf-8-sig"), FillSettings(format)) for text in texts]
            files, detected = await self._translate_uploads(fields, pages)
            translations = [file.decode("utf-8-sig") for file in files]
        else:
            raise UserError("format must be text or html")
        answer: Answer = {"translatedText": translations}
        if detected:
            answer["detectedLanguage"] = [detected._asdict()] * len(texts)
        if alternatives and format == "html":
            answer["alternatives"] = [[] for _ in texts]
        elif alternatives:
            lists = await system.call(system.translator.n_best, texts, alternatives + 1)
            answer["alternatives"] = [
                [candidate.text for candidate in own if candidate.text != best][:alternatives]
                for own, best in zip(lists, translations)
            ]
        return answer if isinstance(fields["q"], list) else {k: v[0] for k, v in answer.items()}

    async def translate_file(self, fields: Fields) -> tuple[str, bytes]:
        """The file's name, and its translation."""
        sent = fields.upload("file")
        with sent.file:
            upload = Upload.of_file(sent.filename, sent.file.read())
        if column := fields.text("column", ""):
            table = upload.settings._replace(columns=[column], into=fields.text("into", "") or None)
            upload = upload._replace(settings=table)
        [data], _ = await self._translate_uploads(fields, [upload])
        return upload.name, data

    async def suggest(self, fields: Fields) -> Answer:
        if not self._settings.learn:
            raise Refusal(403, "this server does not learn; start mt-serve with --learn")
        system = self._named_system(fields)
        await system.call(system.translator.learn, [(fields.text("q"), fields.text("s"))])
        return {"success": True}

    async def complete(self, fields: Fields) -> Answer:
        """Our own call, which LibreTranslate lacks."""
        system, text = self._named_system(fields), fields.text("q")
        whole = await system.call(system.translator.complete, text, fields.text("prefix", ""))
        return {"translatedText": whole}

    def _named_system(self, fields: Fields) -> SharedSystem:
        """For calls in which a wrong guess would teach the wrong system, or waste a keystroke."""
        if (source := fields.text("source")) == AUTO:
            raise UserError("source must name a language for this call")
        [system] = self._languages.systems(source, fields.text("target")).values()
        return system

    async def _system(
        self, fields: Fields, texts: Callable[[SharedSystem], Iterable[str]]
    ) -> tuple[SharedSystem, Detection | None]:
        """`texts` is called only if their language must be detected."""
        source = fields.text("source")
        systems = self._languages.systems(source, fields.text("target"))
        first = next(iter(systems.values()))
        if source != AUTO:
            return first, None
        best, *_ = await asyncio.to_thread(lambda: detect("\n".join(texts(first)), list(systems)))
        return systems[best.language], best

    async def _translate_uploads(
        self, fields: Fields, uploads: Sequence[Upload]
    ) -> tuple[list[bytes], Detection | None]:
        def opened(system: SharedSystem) -> list[Document]:
            documents = [upload.opened(system.languages) for upload in uploads]
            check_size("the file", sum(map(len, _texts(documents))), MAX_FILE_CHARACTERS)
            return documents

        system, detected = await self._system(fields, lambda system: _texts(opened(system)))
        documents = await asyncio.to_thread(opened, system)
        requests = (
            request
            for document, (_, _, settings) in zip(documents, uploads)
            for request in requests_of(document, settings.format, settings)
        )
        results = iter(await system.results(requests))
        files = (filled(own, list(islice(results, len(own.segments)))) for own in documents)
        return await asyncio.to_thread(list, files), detected


def _texts(documents: Iterable[Document]) -> list[str]:
    return [text_of(segment) for document in documents for segment in document.segments]
