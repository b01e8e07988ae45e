// Talking to the server.

const TRIES = 3;
const RETRY_MILLISECONDS = 400;
const NO_ANSWER = "The server is not answering. Check that `unbinder serve` is still running, then try again.";

export const person = { name: localStorage.getItem("who") ?? "", workspace: "" };
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** An error has the reply's `status`, or none if there was no reply. */
export async function request(path, { headers, ...options } = {}) {
  headers = { labeller: encodeURIComponent(person.name), ...headers };
  const response = await fetch(`/review/${path}`, { ...options, headers }).catch(() => {
    throw new Error(NO_ANSWER);
  });
  if (response.ok) return response;
  const { status } = response;
  const { detail } = await response.json().catch(() => ({}));
  const said = typeof detail === "string" ? detail : `The server answered with status ${status}.`;
  const reason = status === 401 ? "You are signed out. Reload this page to sign in again." : said;
  throw Object.assign(new Error(reason), { status, refused: status < 500 });
}

export async function get(path, params = {}, headers = {}) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value));
  return (await request(`${path}?${query}`, { headers })).json();
}

/** A write whose reply is lost is sent again under the same id, by which the server knows not to do it twice. */
export async function post(path, body = {}, extraHeaders = {}) {
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const headers = { "content-type": "application/json", "request-id": id, ...extraHeaders };
  for (let tries = 1; ; tries++) {
    try {
      return await (await request(path, { method: "POST", body: JSON.stringify(body), headers })).json();
    } catch (error) {
      if (error.status || tries === TRIES) throw error;
      await pause(RETRY_MILLISECONDS);
    }
  }
}
