// Package warm has what a process that will run one program runs while it waits.
package warm

// Program takes the paths that most programs do, so that the engine has built what
// it builds on first use, and its code is paged in.
const Program = `
const rows = [], { data } = await { data: JSON.parse('[{"n": 1.5, "s": "a,b"}]') };
const parts = async (row) => row.s.split(",");
for (let i = 0; i < 2; i++) try { rows.push(...(await parts(data[0])).map((s) => ({ s: ` + "`${s}${i}`" + ` }))) } catch {}
return rows.filter((row) => /a/.test(row.s));`
