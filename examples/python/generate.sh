#!/bin/sh
# Generates the gRPC client, with its type stubs.
set -eu
cd "$(dirname "$0")"
mkdir -p generated
python3 -m grpc_tools.protoc --proto_path=../../proto \
  --python_out=generated --pyi_out=generated --grpc_python_out=generated \
  ../../proto/scrubjay/v1/*.proto
