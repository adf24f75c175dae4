const rows = Array.from({ length: 1000 }, (_, id) => ({
  id, title: "Retry the upload when it times out", labels: ["bug", "network"], author: { login: "sam", admin: false }, score: 0.75,
}));
let length = 0;
for (let i = 0; i < 4; i++) length += JSON.stringify(rows).length;
return length;
