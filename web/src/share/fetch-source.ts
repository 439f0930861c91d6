import { formatBytes } from "../model/format";
import type { Source } from "../state/inputs";
import { hashOf } from "./hash";

const MAX_BYTES = 256 * 1024 * 1024;

interface FetchOptions {
  /** The file's hash in hexadecimal, if it must not have changed. */
  sha256?: string;
  signal?: AbortSignal;
  maxBytes?: number;
}

/** Fetches a file that a link names. Rejects with a message for the user. */
export async function fetchSource(
  address: string,
  { sha256, signal, maxBytes = MAX_BYTES }: FetchOptions = {},
): Promise<Source & { content: Uint8Array }> {
  const url = checkAddress(address);
  if (sha256 !== undefined && !/^[\da-f]{64}$/i.test(sha256)) {
    throw new Error("the link's sha256 is not 64 hexadecimal digits. Is the link cut short?");
  }
  const response = await fetch(url, {
    credentials: "omit",
    referrerPolicy: "no-referrer",
    // A copy from before the author's last change would fail the check.
    cache: "no-cache",
    signal,
  }).catch(() => {
    throw new Error(whyUnreachable(url));
  });
  if (!response.ok) {
    throw new Error(`its server answered ${`${response.status} ${response.statusText}`.trim()}.`);
  }
  const content = await readCapped(response, maxBytes);
  const hash = await hashOf(content);
  if (sha256) checkHash(sha256.toLowerCase(), hash);
  // After a redirect, the source to show is the one that answered.
  const { host, pathname } = new URL(response.url || url);
  const name = `${pathname.slice(pathname.lastIndexOf("/") + 1)} (from ${host})`;
  return { name, content, origin: "link", parameters: { src: url.href, sha256: hash } };
}

function checkAddress(address: string): URL {
  const url = new URL(address, globalThis.document?.baseURI);
  if (url.protocol !== "http:" && url.protocol !== "https:") {
    throw new Error("only http and https addresses are fetched.");
  }
  if (url.username || url.password)
    throw new Error("an address with a user name or password is not fetched.");
  return url;
}

/** Fetches one of the site's own files, which to an embed may be on another origin. Rejects with a message for the user. */
export async function fetchSiteFile(address: URL, signal?: AbortSignal): Promise<Uint8Array> {
  const response = await fetch(address, { signal }).catch(() => undefined);
  if (response?.ok) return new Uint8Array(await response.arrayBuffer());
  const mayNeedCors = !response && address.protocol !== "file:" && address.origin !== globalThis.origin;
  const advice = mayNeedCors
    ? " For an embed on another site or in a sandbox, that server must allow CORS, with the header Access-Control-Allow-Origin."
    : "";
  throw new Error(`it is fetched from ${address}, which cannot be read from here.${advice}`);
}

/** Browsers do not say why a request failed, so this names the likely causes. */
function whyUnreachable(url: URL): string {
  if (globalThis.navigator?.onLine === false) return "this device is offline.";
  const isMixed = url.protocol === "http:" && globalThis.location?.protocol === "https:";
  const advice = isMixed
    ? "A page on https may also be barred from reading an http address."
    : url.host === "github.com"
      ? "On GitHub, use the address that the file's Raw button leads to."
      : "It would have to send the header Access-Control-Allow-Origin.";
  return (
    `its server cannot be reached, or does not let other sites read the file (CORS). ${advice} ` +
    "You can download the file and open it in Remat instead."
  );
}

async function readCapped(response: Response, maxBytes: number): Promise<Uint8Array<ArrayBuffer>> {
  const reader = response.body?.getReader();
  const refuse = async () => {
    await reader?.cancel();
    throw new Error(`it is larger than ${formatBytes(maxBytes)}, the most that a link may fetch.`);
  };
  if (Number(response.headers.get("Content-Length")) > maxBytes) await refuse();
  const next = () =>
    reader?.read().catch(() => {
      throw new Error("the connection broke before all of it had arrived.");
    });
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for (let chunk = await next(); chunk && !chunk.done; chunk = await next()) {
    chunks.push(chunk.value);
    size += chunk.value.length;
    if (size > maxBytes) await refuse();
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

function checkHash(expected: string, actual: string | undefined) {
  if (!actual) throw new Error("its sha256 can be checked only when this page is served by https.");
  if (actual === expected) return;
  throw new Error(
    `the file has changed since the link was made. Its SHA-256 is now ${actual}. ` +
      "To open it all the same, take sha256 out of the link.",
  );
}
