// The results, as reports/review.py wrote them, and the words that the page has for them.
const data = JSON.parse($("#data").textContent);
const { kind, columns, calls, subjects } = data;
const rows = data.rows.map((row, number) => ({ ...row, number, subject: subjects[row.subject], call: calls[row.call] }));
const rowId = row => row.number;
const rowsOf = subject => rows.filter(row => row.subject === subject);

const DECISIONS = {
  yes: "Match", unsure: "Unsure", no: "No match", known: "Known call",
  ambiguous: "Unclear voice", doubtful: "Unclear voice",
  different: "Different voice", same: "Same voice", listed: "On your list", caller: "Caller", agent: "Agent",
};
const SUBJECT = { search: "Person", voices: "Voice", accounts: "Account" }[kind];
// What the list can be narrowed to. The page opens with the first of these that has any rows.
const VIEWS = {
  search: {
    "Worth a listen": ["yes", "unsure", "ambiguous", "doubtful"], "Matches": ["yes"], "Unsure": ["unsure", "ambiguous", "doubtful"],
    "No match": ["no"], "Known calls": ["known"],
  },
  voices: { "Callers": ["caller"], "Agents": ["agent"] },
  accounts: { "Worth a listen": ["listed", "different", "unsure"], "Different voice": ["different"], "Unsure": ["unsure"], "Same voice": ["same"] },
}[kind];

const accountColumn = columns.findIndex(column => column.title === data.accountColumn);
if (kind === "voices") {
  for (const subject of subjects.filter(Boolean)) Object.assign(subject, { keys: new Set(), accounts: new Set() });
  for (const { subject, call } of rows) {
    subject.keys.add(call.key);
    for (const account of call.cells[accountColumn]?.split(" | ") ?? []) if (account) subject.accounts.add(account);
  }
}
