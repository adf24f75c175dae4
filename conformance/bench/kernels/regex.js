const lines = Array.from({ length: 1500 }, (_, i) => `2026-03-0${1 + (i % 9)} GET /api/items/${i} ${i % 11 ? 200 : 503} ${i % 90}ms`);
let slow = 0, length = 0;
for (const line of lines) {
  const match = /^(\S+) (\w+) (\S+) (\d{3}) (\d+)ms$/.exec(line);
  if (match[4] === "503" && Number(match[5]) > 40) slow++;
  length += line.replace(/\d+/g, "N").length;
}
return [slow, length];
