const rows = [];
for (let i = 0; i < 4000; i++) rows.push({ id: i, score: (i * 7919) % 10007 });
rows.sort((a, b) => a.score - b.score);
return rows.slice(0, 5).map((row) => row.id);
