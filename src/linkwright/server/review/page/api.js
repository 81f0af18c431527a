// Talking to the server.

/** No reply came, so nothing is known about what the server did. */
export class Lost extends Error {}

/** The server said no. */
export class Refused extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

const authorization = `Bearer ${new URLSearchParams(location.search).get("token")}`;
let run = "";

/** Name the start of the server that the ids on the page came from. */
export const speakTo = (start) => (run = start);

async function request(address, options = {}) {
  const headers = { authorization, "content-type": "application/json", "linkwright-run": run };
  let reply, text;
  try {
    reply = await fetch(`api/${address}`, { ...options, headers });
    text = await reply.text();
  } catch {
    throw new Lost("the server does not answer");
  }
  if (reply.ok) return JSON.parse(text);
  const explained = reply.headers.get("content-type") === "application/json";
  throw new Refused(explained ? JSON.parse(text).error : "the server failed; see its terminal", reply.status);
}

export function get(route, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  return request(`${route}?${new URLSearchParams(given)}`);
}

export const post = (route, body = {}) => request(route, { method: "POST", body: JSON.stringify(body) });
