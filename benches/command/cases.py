"""Each case writes its input into the working folder, and gives the command to measure.

A case of `LIMITS` is told whether to go one past its limit. One of `SIZES` is given a size.
"""

import json
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path

import gateway
import inputs
from gateway import SERVE, call
from inputs import GIB, KIB, MIB, array, filled, log, log_lines, put, records, repeated
from meter import STANCHION, Run, stanchion

Limit = Callable[[bool], Run]
SET = '{"action":"set_config","arguments":{"instance":"web","key":"k","from":"%d","to":"x"}}'


def refused_if(is_past: bool, words: str, code: int, says: str) -> Run:
    return Run(words, code, says) if is_past else Run(words)


def sized(words: str, limit: int, make: Callable[[int], bytes], code: int = 2, says: str = "") -> Limit:
    """For a limit on the bytes of the file `in`."""

    def case(is_past: bool) -> Run:
        put("in", make(limit + is_past))
        return refused_if(is_past, words, code, says or str(limit))

    return case


def numbered(pattern: bytes) -> Iterator[bytes]:
    return (pattern.replace(b"#", b"%d" % number) for number in count())


def nested(size: int) -> bytes:
    return b"[" * (size // 2) + b" " * (size % 2) + b"]" * (size // 2)


def undecided_block(size: int) -> bytes:
    """`data:` is secret only if a `kind` that follows it says so."""
    block = b"data:\n" + b"  a: YjFjMmQz\n" * (size // 14 - 2)
    return block + b"  c: ".ljust(size - len(block) - 1, b"d") + b"\n"


def known_value(is_past: bool) -> Run:
    put("in", log(MIB))
    run = refused_if(is_past, "redact --known-env VALUE", 2, "32768")
    run.environment["VALUE"] = repeated(b"and/so+on&", 32 * KIB + is_past).decode()
    return run


def remembered(is_past: bool) -> Run:
    """The memory counts its own overhead, so this finds the most values that fit by bisection."""

    def fits(values: int) -> bool:
        put("in", b"".join(b"pwd=value%07d\n" % number for number in range(values)))
        return (
            subprocess.run([STANCHION, "redact", "--remember", "in"], capture_output=True, check=False).returncode == 0
        )

    low, high = 1, 1 << 20
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    fits(low + is_past)
    return refused_if(is_past, "redact --remember in", 2, "--max-remembered-bytes")


def members(put_archive: Callable[[str, int], None], is_past: bool) -> Run:
    put_archive("in", 1_000_000 + is_past)
    return refused_if(is_past, "redact in -o out", 2, "--max-members")


def layers(is_past: bool) -> Run:
    content = log(128 * MIB)
    for _ in range(8 + is_past):
        content = inputs.zstd_frame(content, 27)
    put("in", content)
    return refused_if(is_past, "redact in -o out", 2, "--max-depth")


def not_utf8(is_past: bool) -> Run:
    """Each byte becomes three, so the text is refused as too long even at the limit."""
    put("in", b"a" + b"\xff" * (256 * MIB - 1 + is_past))
    return Run("guard", 2 if is_past else 1, str(256 * MIB))


def actions(size: int) -> bytes:
    return filled(b"", numbered(b"actions.a#.effect = 'read'\n"), b"", size)


def policy(size: int) -> bytes:
    return filled(b"level = 'R4'\ntargets = [", numbered(b"'config/a#',"), b"]", size)


def schema(is_past: bool) -> Run:
    put("s.toml", "actions.a = { effect = 'read', schema = 'in' }")
    names = islice(numbered(b',"p#":{"type":"string"}'), 1_000)
    put("in", filled(b'{"type":"object","properties":{"p":{"type":"string"}', names, b"}}", MIB + is_past))
    return refused_if(is_past, "catalog list --config s.toml", 2, str(MIB))


def envelope(is_past: bool) -> Run:
    gateway.set_up_ledger()
    put("call", SET % 0)
    put("in", stanchion("approval propose call --config s.toml --requester bot --expect 1").ljust(256 * KIB + is_past))
    return refused_if(is_past, "approval show in --config s.toml", 1, str(256 * KIB))


def approvers(is_past: bool) -> Run:
    gateway.set_up_ledger()
    put("call", SET % 0)
    proposal = stanchion("approval propose call --config s.toml --requester bot --expect 1 --print-id").strip()
    stanchion(f"approval approve {proposal} --config s.toml --key key --yes")
    lines = (b"p%d %s\n" % (number, key) for number, key in enumerate(inputs.public_keys()))
    put("approvers", filled(Path("approvers").read_bytes(), lines, b"", 16 * MIB + is_past))
    return refused_if(is_past, f"approval run {proposal} --config s.toml -- true", 2, str(16 * MIB))


def text_message(make: Callable[[int], bytes], is_past: bool) -> Run:
    gateway.set_up(gateway.text_result(make(16 * MIB), 16 * MIB + is_past))
    return Run(SERVE, says="longer than the limit" if is_past else "stanchion_read", rounds=[[call(1)]])


def many_values(is_past: bool) -> Run:
    # Each `{`, `[` and comma counts. Four stand outside the items, and the first item has no comma.
    items = [b'{"":' * 100 + b"0" + b"}" * 100] * ((524_288 - 3) // 101)
    items += [b"0"] * ((524_288 - 3) % 101 + is_past)
    gateway.set_up(b'{"structuredContent":[%s]}' % b",".join(items))
    return Run(SERVE, says="524288 values" if is_past else "stanchion_read", rounds=[[call(1)]])


def long_list(is_past: bool) -> Run:
    gateway.set_up()
    others = numbered(b',{"name":"t#","description":"%s","inputSchema":{}}' % repeated(b"and so on ", 200))
    put("tools", filled(b'{"tools":' + gateway.TOOLS[:-1], others, b"]}", 16 * MIB - gateway.FRAME_BYTES + is_past))
    return Run(SERVE, says="longer than the limit" if is_past else "[evidence]", rounds=[[call(1)]])


def long_request(is_past: bool) -> Run:
    gateway.set_up()
    line = call(1, text="x" * (16 * MIB + is_past + 1 - len(call(1))))
    return Run(SERVE, says="message is longer" if is_past else "call is far longer", rounds=[[line]])


def lock_file(is_past: bool) -> Run:
    gateway.set_up()
    start = b'{"version":1,"servers":{"other":{"t":{"digest":"","definition":{}}'
    tools = numbered(b',"t#":{"digest":"","definition":{"description":"%s"}}' % repeated(b"and so on ", 200))
    put("s.lock", filled(start, tools, b"}}}", 64 * MIB + is_past))
    return refused_if(is_past, SERVE, 2, str(64 * MIB))


def stored(is_past: bool) -> Run:
    gateway.set_up(gateway.text_result(log(MIB), MIB))
    return Run(SERVE, says="stanchion_read", rounds=[[call(number)] for number in range(65 + is_past)])


def calls_at_once(size: int, is_past: bool) -> Run:
    gateway.set_up(gateway.text_result(log(size), size))
    return Run(SERVE, says="stanchion_read", rounds=[[call(number) for number in range(256 + is_past)]])


def pending(is_past: bool) -> Run:
    gateway.set_up()
    rounds = [[call(number, "write", f"{number} " + "and so on " * 6_400)] for number in range(100 + is_past)]
    return Run(SERVE, says="limit of 100" if is_past else "Pending", rounds=rounds)


redact_json = partial(sized, "redact --json", 64 * MIB)
guard_json = partial(sized, limit=64 * MIB, code=0, says="cut as text")
LIMITS: dict[str, Limit] = {
    "redact: JSON of one-digit numbers": redact_json(partial(array, b"0")),
    "redact: JSON of secrets": redact_json(partial(array, b'{"pwd":1}')),
    "redact: JSON of nested arrays": redact_json(nested),
    "redact: a held block": sized("redact", 2 * MIB - 1, undecided_block, 0, "did not show"),
    "redact: a known value": known_value,
    "redact: remembered values": remembered,
    "redact: members of a tar": partial(members, inputs.put_tar),
    "redact: members of a zip": partial(members, inputs.put_zip),
    "redact: an expanded file": sized("redact in -o out", GIB, inputs.gzipped),
    "redact: an expanded pipe": sized("redact --check", 16 * GIB, inputs.gzipped),
    "redact: layers of zstd": layers,
    "guard: a log": sized("guard", 256 * MIB, log),
    "guard: a log, folded": sized("guard --fold", 256 * MIB, log),
    "guard: secrets": sized("guard", 256 * MIB, partial(repeated, b"pwd=a1b2c3d4e5\n")),
    "guard: bytes that are not UTF-8": not_utf8,
    "guard: JSON": guard_json("guard", make=partial(array, b'{"":0}')),
    "guard: JSON, folded": guard_json("guard --fold", make=partial(array, b'{"":0}')),
    "defuse: a paragraph": sized("defuse", 8 * MIB, partial(repeated, b"[a](//b.c) @d "), 1),
    "defuse: a list": sized("defuse", 8 * MIB, partial(repeated, b"- a\n"), 1),
    "catalog: a call": sized("catalog check", 64 * KIB, (SET % 0).encode().ljust, 1),
    "catalog: settings": sized("catalog list --config in", MIB, actions),
    "catalog: a policy": sized("catalog rbac --policy in", MIB, policy),
    "catalog: a schema": schema,
    "approval: an envelope": envelope,
    "approval: approvers": approvers,
    "mcp: a result that is a log": partial(text_message, log),
    "mcp: a result of secrets": partial(text_message, partial(repeated, b"pwd=a&")),
    "mcp: values in a result": many_values,
    "mcp: a list of tools": long_list,
    "mcp: a request": long_request,
    "mcp: the lock file": lock_file,
    "mcp: stored results": stored,
    "mcp: calls at once, of 16 KiB": partial(calls_at_once, 16 * KIB),
    "mcp: calls at once, of 16 MiB": partial(calls_at_once, 16 * MIB),
    "mcp: pending proposals": pending,
}


def joined(words: str, make: Callable[[int], list[bytes]], separator: bytes, size: int) -> Run:
    put("in", separator.join(make(size)))
    return Run(words)


def document(words: str, size: int) -> Run:
    put("in", b"[%s]" % b",".join(records(size)))
    return Run(words)


def rules(size: int) -> Run:
    entries = (f"[[rule]]\nid = 'r{number}'\npattern = 'key{number}_[a-z0-9]{{20}}'\n" for number in range(size))
    put("rules", "version = 1\n" + "".join(entries))
    return Run("redact --rules rules")


def status(size: int) -> Run:
    gateway.set_up_ledger()
    for number in range(size):
        put("call", SET % number)
        stanchion("approval propose call --config s.toml --requester bot --expect 1")
    assert len(json.loads(stanchion("approval status --json --config s.toml"))["proposals"]) == size
    return Run("approval status --json --config s.toml")


SIZES: dict[str, tuple[int, Callable[[int], Run]]] = {
    "redact: lines": (100_000, partial(joined, "redact", log_lines, b"\n")),
    "redact: lines with no ends": (100_000, partial(joined, "redact", log_lines, b" ")),
    "redact: JSON Lines": (100_000, partial(joined, "redact --json", records, b"\n")),
    "redact: records of one document": (20_000, partial(document, "redact --json")),
    "redact: rules": (2_000, rules),
    "guard: lines": (100_000, partial(joined, "guard", log_lines, b"\n")),
    "guard: lines, folded": (100_000, partial(joined, "guard --fold", log_lines, b"\n")),
    "guard: records of one document": (20_000, partial(document, "guard")),
    "approval: pending proposals": (100, status),
}
