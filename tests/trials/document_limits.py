"""The limits of what the server has to unpack or parse: pages, uploads and screenshots."""

import base64
import math
import struct
import uuid
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import TestServer
from stated_limits import event, text

PAGE_BYTES = 20 << 20
UPLOAD_BYTES = 23 << 20


def encoded(data):
    return base64.b64encode(data).decode()


def deflated(piece, times, window=zlib.MAX_WBITS):
    """Never holds the whole of what it packs."""
    packer = zlib.compressobj(wbits=window)
    return b"".join(packer.compress(piece) for _ in range(times)) + packer.flush()


def learn(**fields):
    return f"POST /v1/knowledge/{uuid.uuid4()}/learn", fields


def upload(name, data):
    return learn(document=name, content_base64=encoded(data))


def sections(count):
    return learn(content="".join(f"# {n}\nkiln\n" for n in range(count)))


def nested(depth):
    """The document, `html` and `body` are the first three levels."""
    return upload("deep.html", b"<div>" * (depth - 3) + b"kiln")


def pdf(pages):
    drawing = b"BT /F 12 Tf 72 720 Td (kiln) Tj ET"
    kids = b" ".join(b"%d 0 R" % (5 + page) for page in range(pages))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]/MediaBox[0 0 612 792]" % (pages, kids)
        + b"/Resources<</Font<</F 3 0 R>>>>>>",
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        b"<</Length %d>>stream\n%s\nendstream" % (len(drawing), drawing),
        *[b"<</Type/Page/Parent 2 0 R/Contents 4 0 R>>"] * pages,
    ]
    file, table = bytearray(b"%PDF-1.4\n"), bytearray(b"0000000000 65535 f \n")
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    end = b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (
        size,
        len(file),
    )
    return upload("long.pdf", file + b"xref\n0 %d\n" % size + table + end)


def png(width, height, pixel_bytes=4):
    """Black, in four channels."""

    def chunk(body):
        return (
            struct.pack(">I", len(body) - 4)
            + body
            + struct.pack(">I", zlib.crc32(body))
        )

    header = struct.pack(">IIBBBBB", width, height, 2 * pixel_bytes, 6, 0, 0, 0)
    rows = deflated(bytes(1 + pixel_bytes * width), height)
    chunks = (b"IHDR" + header, b"IDAT" + rows, b"IEND")
    return encoded(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks)))


def screenshot(image):
    return event(screenshot_base64=image)


def pixels(count, pixel_bytes=4):
    """In whole rows, so that one more than the limit is a row more."""
    return screenshot(png(8_000, math.ceil(count / 8_000), pixel_bytes))


def document_limits(site):
    """Each has its limit, a count far over it that a request can hold, and the request."""
    return {
        "fetched page": (
            PAGE_BYTES,
            10 * PAGE_BYTES,
            lambda n: learn(url=f"{site}/packed/{n}"),
        ),
        "redirects": (5, 500, lambda n: learn(url=f"{site}/hops/{n}")),
        "URL": (2_048, 204_800, lambda n: learn(url=f"{site}/hops/0?".ljust(n, "x"))),
        "crawled pages": (
            50_000,
            5_000_000,
            lambda n: learn(url=f"{site}/hops/0", crawl=True, limit=n),
        ),
        "chunks": (20_000, 499_000, sections),
        "Markdown marks": (1_000_000, 15_000_000, lambda n: learn(content="a*" * n)),
        "HTML nesting": (256, 1_000_000, nested),
        "PDF pages": (5_000, 200_000, pdf),
        "screenshot": (
            10_000_000,
            30_000_000,
            lambda n: screenshot(png(8, 8).ljust(n)),
        ),
        "screenshot side": (16_384, 1_638_400, lambda n: screenshot(png(n, 1))),
        "screenshot pixels": (40_000_000, 128_000_000, pixels),
        "screenshot decoded": (160_000_000, 320_000_000, lambda n: pixels(n / 8, 8)),
    }


def largest_upload():
    return upload("large.txt", text(UPLOAD_BYTES).encode())


@asynccontextmanager
async def serving_site() -> AsyncIterator[str]:
    async def packed(request):
        size, gzip = int(request.match_info["count"]), 16 + zlib.MAX_WBITS
        pieces = 1 if size < 2 * PAGE_BYTES else size >> 20
        body = deflated(text(size // pieces).encode(), pieces, gzip)
        headers = {"content-encoding": "gzip", "content-type": "text/plain"}
        return web.Response(body=body, headers=headers)

    async def hops(request):
        if left := int(request.match_info["count"]):
            raise web.HTTPFound(f"/hops/{left - 1}")
        return web.Response(text="The kiln is hot.")

    site = web.Application()
    site.add_routes(
        [
            web.get("/packed/{count:[0-9]+}", packed),
            web.get("/hops/{count:[0-9]+}", hops),
        ]
    )
    async with TestServer(site, host="127.0.0.1") as server:
        yield f"http://127.0.0.1:{server.port}"
