const row = '{"id":48213,"title":"Retry the upload when it times out","labels":["bug","network"],"author":{"login":"sam","admin":false},"score":0.75}';
const text = "[" + (row + ",").repeat(999) + row + "]";
let count = 0;
for (let i = 0; i < 4; i++) count += JSON.parse(text).length;
return count;
