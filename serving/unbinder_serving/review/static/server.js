// Talking to the server.

export const person = { name: localStorage.getItem("who") ?? "", workspace: "" };

export async function request(path, options = {}) {
  const headers = { labeller: encodeURIComponent(person.name), "content-type": "application/json" };
  const response = await fetch(`/review/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The server is not answering. Check that `unbinder serve` is still running, then try again.");
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Error("You are signed out. Reload this page to sign in again.");
  const { detail } = await response.json().catch(() => ({}));
  const reason = typeof detail === "string" ? detail : `The server answered with status ${response.status}.`;
  throw Object.assign(new Error(reason), { refused: response.status < 500 });
}

export async function get(path, params = {}) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value));
  return (await request(`${path}?${query}`)).json();
}

export async function post(path, body = {}) {
  return (await request(path, { method: "POST", body: JSON.stringify(body) })).json();
}
