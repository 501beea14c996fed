"""Generated input, of an exact size."""

import base64
import gzip
import random
import struct
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from itertools import count as naturals
from pathlib import Path

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30


def put(name: str, content: bytes | str) -> None:
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def repeated(unit: bytes, size: int) -> bytes:
    return (unit * (size // len(unit) + 1))[:size]


def filled(start: bytes, items: Iterable[bytes], end: bytes, size: int) -> bytes:
    """As many whole items as fit between `start` and `end`, and then blanks."""
    text = bytearray(start)
    for item in items:
        if len(text) + len(item) + len(end) > size:
            break
        text += item
    return bytes(text.ljust(size - len(end)) + end)


def array(item: bytes, size: int) -> bytes:
    return (b"[" + (item + b",") * ((size - 3) // (len(item) + 1))).ljust(size - 2) + b"0]"


def log_lines(count: int) -> list[bytes]:
    """About 95 bytes each. One in a thousand holds a secret."""
    numbers = random.Random(1)

    def line(n: int) -> bytes:
        rest = b"password=example%d" % n if n % 1000 == 0 else b"took=%dms" % numbers.randrange(900)
        request = (n // 60 % 60, n % 60, n % 7, numbers.randrange(10**6), rest)
        return b"2026-03-01T14:%02d:%02dZ INFO web-%d handled a request path=/api/orders/%d status=200 %s" % request

    return [line(n) for n in range(min(count, 100_000))] * max(count // 100_000, 1)


def log(size: int) -> bytes:
    return repeated(b"\n".join(log_lines(100_000)) + b"\n", size)


def records(count: int) -> list[bytes]:
    return [b'{"level":"info","pod":{"name":"web","ready":true},"message":"%s"}' % it for it in log_lines(count)]


def gzipped(size: int) -> bytes:
    """It shrinks more than 200 times, so its own size earns it no higher limit."""
    block = repeated(b"the disk is full\n", 16 * MIB)
    return gzip.compress(block) * (size // len(block)) + gzip.compress(block[: size % len(block)])


def zstd_frame(content: bytes, window_log: int) -> bytes:
    """Uncompressed blocks, in a frame that asks for a window of this size (RFC 8878)."""
    blocks = (content[at : at + 128 * KIB] for at in range(0, len(content), 128 * KIB))
    body = b"".join(struct.pack("<I", len(block) << 3)[:3] + block for block in blocks)
    return b"\x28\xb5\x2f\xfd\0" + bytes([(window_log - 10) << 3]) + body + b"\1\0\0"


def put_tar(name: str, members: int) -> None:
    with open(name, "wb") as out:
        for number in range(members):
            member = tarfile.TarInfo(f"logs/{number}.log")
            member.size = 7
            out.write(member.tobuf(tarfile.GNU_FORMAT) + b"pwd=a1\n".ljust(512, b"\0"))
        out.write(bytes(1024))


def put_zip(name: str, members: int) -> None:
    with zipfile.ZipFile(name, "w") as out:
        for number in range(members):
            out.writestr(f"logs/{number}.log", b"pwd=a1\n")


def public_keys() -> Iterator[bytes]:
    """Distinct Ed25519 keys as SSH writes them: each `y` that has a point on the curve (RFC 8032)."""
    p = 2**255 - 19
    d = -121665 * pow(121666, -1, p) % p
    for y in naturals(2):
        if pow((y * y - 1) * (d * y * y + 1), (p - 1) // 2, p) == 1:
            yield b"ssh-ed25519 " + base64.b64encode(b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + y.to_bytes(32, "little"))
