// Is a user in a browser, who signs in and consents on oidc-provider's own pages.
/** @type {Map<string, string>} */
const cookies = new Map();
let url = process.argv[2];
/** @type {URLSearchParams | undefined} */
let body;
for (;;) {
  const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
  const response = await fetch(url, { method: body ? "POST" : "GET", body, headers: { cookie }, redirect: "manual" });
  for (const line of response.headers.getSetCookie()) cookies.set(...line.split(";")[0].split("="));
  const next = response.headers.get("location");
  const prompt = (await response.text()).match(/name="prompt" value="(\w+)"/)?.[1];
  if (!next && !prompt) break;
  url = new URL(next ?? url, url).href;
  body = next ? undefined : new URLSearchParams({ prompt, login: "ada", password: "any" });
}
