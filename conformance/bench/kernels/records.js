const rows = [];
for (let i = 0; i < 2000; i++) rows.push({ id: i, team: "t" + (i % 9), cost: i % 101, open: i % 3 === 0 });
const totals = {};
for (let pass = 0; pass < 20; pass++) {
  for (const row of rows) {
    if (row.open && row.cost > pass) totals[row.team] = (totals[row.team] ?? 0) + row.cost;
  }
}
return totals;
