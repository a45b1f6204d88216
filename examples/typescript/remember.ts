// Remembers, recalls and erases over gRPC.

import { createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { IngestService } from "./generated/scrubjay/v1/ingest_pb.js";
import { SearchService } from "./generated/scrubjay/v1/search_pb.js";

const { SCRUBJAY_URL = "http://127.0.0.1:7411", SCRUBJAY_TOKEN } = process.env;
if (!SCRUBJAY_TOKEN) throw new Error("set SCRUBJAY_TOKEN");

const transport = createGrpcTransport({ baseUrl: SCRUBJAY_URL });
const ingest = createClient(IngestService, transport);
const search = createClient(SearchService, transport);
const auth = { headers: { authorization: `Bearer ${SCRUBJAY_TOKEN}` } };

const fact = { content: "Kiln 4 cools for 19 hours", tags: ["kiln"] };
const { id } = await ingest.createMemory(fact, auth);

const { hits } = await search.recall({ query: "how long does the kiln cool?", limit: 3 }, auth);
for (const { score, memory } of hits) {
  console.log(`${score.toFixed(2)}  ${memory?.content}`);
}

await ingest.deleteMemory({ id }, auth);
