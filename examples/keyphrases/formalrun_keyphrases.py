"""Keyphrase extraction. A line holds a document's id, a colon, and phrases between semicolons."""

from tasks import plugin as fr

BAD_LINE = fr.Fault("bad-line", "This line has no colon. Write it as ID: PHRASE; PHRASE.")
BAD_ID = fr.Fault("bad-id", "This id is repeated or not on the sheet. Remove the line.")
EMPTY = fr.Fault("empty", "There is no phrase in this file. Send the filled-in one.")


def read(files, known=None, blank=False):
    found, findings = {}, fr.Findings()
    for file in files:
        for number, line in enumerate(fr.decode(file).splitlines(), 1):
            item, colon, phrases = (piece.strip() for piece in line.partition(":"))
            if item and not colon:
                findings.refuse(BAD_LINE(fr.Place(file.name, number)))
            elif item in found or (item and known and item not in known):
                findings.refuse(BAD_ID(fr.Place(file.name, number, item)))
            elif item:
                found[item] = {phrase.strip() for phrase in phrases.split(";")} - {""}
    if not (found if blank else any(found.values())):
        findings.refuse(EMPTY(fr.Place(files[0].name)))
    findings.raise_if_refused()
    return found


class Keyphrases(fr.TaskType):
    name = "keyphrases"
    title = "Keyphrase extraction"
    version = "1"
    declared_options = (fr.Option("ignore_case", True, "Whether Cat and cat are the same."),)

    def read_gold(self, files):
        return read(files)

    def make_sheet(self, gold):
        return [fr.File("sheet.txt", "".join(f"{item}:\n" for item in gold).encode())]

    def read_sheet(self, files, documents=()):
        return read(files, blank=True)

    def items(self, sheet):
        return list(sheet)

    def check(self, files, sheet):
        answers = read(files, known=sheet)
        return fr.Checked(answers, fr.Coverage(len(answers), len(sheet)))

    def tally(self, answers, gold):
        rows = [fr.Tally(item, self.count(answers.get(item), gold[item])) for item in gold]
        return fr.Tallies.of(["right", "given", "expected"], rows)

    def count(self, given, expected):
        if given is None:
            return None
        if self.options["ignore_case"]:
            given, expected = set(map(str.casefold, given)), set(map(str.casefold, expected))
        return {"right": len(given & expected), "given": len(given), "expected": len(expected)}

    def scheme(self, outline):
        measures = [
            fr.Measure("precision", "Precision", fr.ratio("right", "given")),
            fr.Measure("recall", "Recall", fr.ratio("right", "expected")),
            fr.Measure("f", "F", lambda n: 2 * n["right"] / (n["given"] + n["expected"])),
        ]
        table = fr.Layout("main", "Keyphrases", [fr.Shown(m.name, m.label) for m in measures])
        return fr.Scheme(measures, primary="f", layouts=[table], item_measures=["f"])

    def explain_item(self, item, answers, gold):
        sides = {"Run": answers.get(item, ()), "Gold": gold[item]}
        return [fr.Text.plain(side, "; ".join(sorted(sides[side]))) for side in sides]
