"""Remembers, recalls and erases over gRPC."""

import os
from urllib.parse import urlsplit

import grpc
from scrubjay.v1.ingest_pb2 import CreateMemoryRequest, DeleteMemoryRequest
from scrubjay.v1.ingest_pb2_grpc import IngestServiceStub
from scrubjay.v1.search_pb2 import RecallRequest
from scrubjay.v1.search_pb2_grpc import SearchServiceStub


def open_channel() -> grpc.Channel:
    url = urlsplit(os.environ.get("SCRUBJAY_URL", "http://127.0.0.1:7411"))
    if url.scheme == "https":
        return grpc.secure_channel(url.netloc, grpc.ssl_channel_credentials())
    return grpc.insecure_channel(url.netloc)


def main() -> None:
    auth = [("authorization", f"Bearer {os.environ['SCRUBJAY_TOKEN']}")]
    with open_channel() as channel:
        ingest, search = IngestServiceStub(channel), SearchServiceStub(channel)

        fact = CreateMemoryRequest(content="Kiln 4 cools for 19 hours", tags=["kiln"])
        memory = ingest.CreateMemory(fact, metadata=auth)

        question = RecallRequest(query="how long does the kiln cool?", limit=3)
        for hit in search.Recall(question, metadata=auth).hits:
            print(f"{hit.score:.2f}  {hit.memory.content}")

        ingest.DeleteMemory(DeleteMemoryRequest(id=memory.id), metadata=auth)


if __name__ == "__main__":
    main()
