// HTTP servers on loopback ports that the system picks.

import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";

export interface Listening extends AsyncDisposable {
  server: Server;
  url: string;
}

export async function listen(handler?: RequestListener): Promise<Listening> {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  return {
    server,
    url: `http://127.0.0.1:${port}`,
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await server[Symbol.asyncDispose]();
    },
  };
}

/** For a server that must know its URL before it starts. */
export async function vacantUrl(): Promise<string> {
  await using vacant = await listen();
  return vacant.url;
}
