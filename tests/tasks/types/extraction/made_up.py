"""Made-up files for the extraction type."""

from tasks.reading.files import File

GOLD = (
    "Mina/B-PER Okabe/I-PER left/O Kamisawa/B-LOC",
    "It/O rained/O #/O #storm/B-EVT today/O",
    "Nordvik/B-ORG Rail/I-ORG thanked/O Ilse/B-PER",
    "We/O like/O Tessel/B-ORG",
)


def conll(sentences=GOLD, name="file.conll", line="{token}\t{tag}", between="\n\n"):
    """Each sentence is written as `token/tag token/tag`."""

    def lines(sentence):
        pairs = (word.rsplit("/", 1) for word in sentence.split(" "))
        return (line.format(token=t, tag=tag, n=n) for n, (t, tag) in enumerate(pairs, 1))

    return File(name, between.join("\n".join(lines(each)) for each in sentences).encode())


def edited(file, old, new):
    assert old.encode() in file.data
    return File(file.name, file.data.replace(old.encode(), new.encode()))


def checked(task, run, gold_files):
    return task.check(run, task.read_sheet(task.make_sheet(task.read_gold(gold_files))))
