"""A minimal writer of DLIS (RP66 version 1) files, for fixtures."""

import struct
from itertools import batched, starmap

import numpy as np

FSINGL, FDOUBL, SLONG, UVARI, IDENT, ASCII, OBNAME = 2, 7, 14, 18, 19, 20, 23
MAX_RECORD_BYTES = 8192
CODES = {"float32": FSINGL, "float64": FDOUBL, "int32": SLONG}


def encode_value(code, value):
    if code == UVARI:
        return bytes([value]) if value < 128 else struct.pack(">I", 0xC0000000 | value)
    if code == OBNAME:
        name, copy_number = value
        return bytes([1, copy_number]) + encode_value(IDENT, name)
    if code in (IDENT, ASCII):
        return bytes([len(value)]) + value.encode("latin-1")
    return struct.pack(">d", value)


def encode_segment(record_type, body, is_explicit=True):
    """Return one padded logical record segment."""
    pad_count = max(2, 14 - len(body)) + max(12, len(body)) % 2
    body += bytes([pad_count]) * pad_count
    return struct.pack(">HBB", len(body) + 4, 0x80 * is_explicit | 1, record_type) + body


def encode_record(*segments):
    """Return one visible record."""
    return struct.pack(">HBB", sum(map(len, segments)) + 4, 0xFF, 1) + b"".join(segments)


def encode_set(record_type, set_type, labels, objects):
    """`objects` maps (name, copy number) to one (code, values, unit) for each of `labels`."""
    body = (
        b"\xf0" + encode_value(IDENT, set_type) + b"".join(b"\x30" + encode_value(IDENT, x) for x in labels)
    )
    for name, attributes in objects.items():
        body += b"\x70" + encode_value(OBNAME, name)
        for code, values, unit in attributes:
            body += bytes([0x2F, len(values), code]) + encode_value(IDENT, unit)
            body += b"".join(encode_value(code, value) for value in values)
    return encode_record(encode_segment(record_type, body))


def encode_logical_file(well_name, *frames, parameters=()):
    """Each frame maps "name|unit|description" to an array, index first. A parameter is (name, value, unit)."""
    content = encode_set(0, "FILE-HEADER", ["ID"], {("0", 0): [(ASCII, ["logs"], "")]})
    content += encode_set(1, "ORIGIN", ["WELL-NAME"], {("ORIGIN", 0): [(ASCII, [well_name], "")]})
    values = {
        (name, 0): [(ASCII if isinstance(x, str) else FDOUBL, [x], unit)] for name, x, unit in parameters
    }
    content += encode_set(5, "PARAMETER", ["VALUES"], values) if values else b""
    channels, frame_objects, records = {}, {}, []
    for number, frame in enumerate(frames):
        arrays = [np.asarray(array, dtype=getattr(array, "dtype", float)) for array in frame.values()]
        headings = [[*heading.split("|"), "", ""][:3] for heading in frame]
        for (name, unit, description), array in zip(headings, arrays, strict=True):
            channels[name, number] = [
                (ASCII, [description], ""),
                (UVARI, [CODES[array.dtype.name]], ""),
                (IDENT, [unit], ""),
                (UVARI, [array[0].size], ""),
            ]
        index_type = "TIME" if headings[0][0] == "TIME" else "BOREHOLE-DEPTH"
        names = [(name, number) for name, *_ in headings]
        frame_objects[f"F{number}", 0] = [(OBNAME, names, ""), (IDENT, [index_type], "")]
        rows = np.hstack([x.astype(x.dtype.newbyteorder(">")).reshape(len(x), -1).view("u1") for x in arrays])
        prefix = encode_value(OBNAME, (f"F{number}", 0))
        bodies = (
            prefix + encode_value(UVARI, index) + row.tobytes() for index, row in enumerate(rows, start=1)
        )
        segments = [encode_segment(0, body, is_explicit=False) for body in bodies]
        # As in files from the field, a visible record holds as many rows as fit.
        batches = batched(segments, (MAX_RECORD_BYTES - 4) // len(segments[-1]), strict=False)
        records += starmap(encode_record, batches)
    content += encode_set(3, "CHANNEL", ["LONG-NAME", "REPRESENTATION-CODE", "UNITS", "DIMENSION"], channels)
    return content + encode_set(4, "FRAME", ["CHANNELS", "INDEX-TYPE"], frame_objects) + b"".join(records)


def encode_dlis(*logical_files):
    return b"   1V1.00RECORD 8192" + b"Test".ljust(60) + b"".join(logical_files)
