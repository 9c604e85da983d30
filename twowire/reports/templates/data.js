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
  deferred: "Deferred", first: "First call",
};
const SUBJECT = { search: "Person", voices: "Voice", accounts: "Account" }[kind];
// What the list can be narrowed to. The page opens with the first of these that has any rows.
const VIEWS = {
  search: {
    "Worth a listen": ["yes", "unsure", "ambiguous", "doubtful"], "Matches": ["yes"], "Unsure": ["unsure", "ambiguous", "doubtful"],
    "Deferred": ["deferred"], "No match": ["no"], "Known calls": ["known"],
  },
  voices: { "Callers": ["caller"], "Agents": ["agent"], "Taken out": ["no"] },
  accounts: {
    "Worth a listen": ["listed", "different", "unsure"], "Different voice": ["different"], "Unsure": ["unsure"],
    "Deferred": ["deferred"], "Same voice": ["same"],
  },
}[kind];

const accountColumn = columns.findIndex(column => column.title === data.accountColumn);
