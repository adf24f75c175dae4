const lines = [];
for (let row = 0; row < 1000; row++) {
  let line = `| ${row} `;
  for (let column = 0; column < 10; column++) line += "| " + String(row * column).padStart(6) + " ";
  lines.push(line);
}
return lines.join("\n").length;
