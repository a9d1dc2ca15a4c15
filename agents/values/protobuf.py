"""Protobuf messages of a type that is known only from its schema in a registry."""

import base64
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import confluent_kafka.schema_registry.protobuf  # noqa: F401  (loads the types that a registry takes as given)
import grpc_tools.protoc  # noqa: F401  (or its absence would look like a bad schema)
from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

OWN_NAME = "decloak-value.proto"


def protobuf_decoder(text: str, references: dict[str, str]) -> Callable[[bytes, list[int]], Any]:
    files: dict[str, FileDescriptorProto] = {}
    for name, source in (references | {OWN_NAME: text}).items():
        _add_schema(files, name, source)
    pool = descriptor_pool.DescriptorPool()
    for file in files.values():
        pool.Add(file)
    own = files[OWN_NAME]

    def decode(payload: bytes, path: list[int]) -> Any:
        names, types = [own.package] if own.package else [], own.message_type
        for index in path:
            names.append(types[index].name)
            types = types[index].nested_type
        message = message_factory.GetMessageClass(pool.FindMessageTypeByName(".".join(names)))
        return json_format.MessageToDict(
            message.FromString(payload),
            preserving_proto_field_name=True,
            always_print_fields_with_no_presence=True,  # an empty text, or the first value of an enum
            descriptor_pool=pool,
        )

    return decode


def _add_schema(files: dict[str, FileDescriptorProto], name: str, source: str) -> None:
    """Registries hold .proto text, but some keep the base64 descriptor that a client registered."""
    if name in files:
        return
    if re.fullmatch(r"[A-Za-z0-9+/=]+", source):
        file = FileDescriptorProto.FromString(base64.b64decode(source))
        _add_built_in(files, file.dependency)
    else:
        _add_built_in(files, re.findall(r"""import\s+(?:\w+\s+)?["']([^"']+)["']""", source))
        file = _compile(source, files)
    file.name = name
    files[name] = file


def _add_built_in(files: dict[str, FileDescriptorProto], names: Iterable[str]) -> None:
    for name in names:
        if name not in files:
            with suppress(KeyError):  # an import in a comment; a real one fails later, by name
                file = FileDescriptorProto.FromString(
                    descriptor_pool.Default().FindFileByName(name).serialized_pb
                )
                _add_built_in(files, file.dependency)
                files[name] = file


def _compile(source: str, imports: dict[str, FileDescriptorProto]) -> FileDescriptorProto:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, OWN_NAME).write_text(source, "utf-8")
        Path(folder, "in").write_bytes(FileDescriptorSet(file=imports.values()).SerializeToString())
        arguments = ["-I.", "--descriptor_set_in=in", "--descriptor_set_out=out", OWN_NAME]
        command = [sys.executable, "-m", "grpc_tools.protoc", *arguments]
        if (protoc := subprocess.run(command, cwd=folder, capture_output=True, text=True)).returncode:
            raise ValueError(protoc.stderr.strip().rpartition("\n")[2])
        return FileDescriptorSet.FromString(Path(folder, "out").read_bytes()).file[0]
