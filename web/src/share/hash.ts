/** SHA-256 in hexadecimal. Missing on a page served by plain http, from which browsers withhold their hash functions. */
export async function hashOf(bytes: Uint8Array): Promise<string | undefined> {
  if (!crypto.subtle) return undefined;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
