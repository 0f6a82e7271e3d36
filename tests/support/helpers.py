import json


def spans(scorer, text):
    [result] = scorer.analyze([text])
    assert scorer.score([text])[0] == result.score
    return [(match.start, match.end) for match in result.matches]


def rows_of(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def assert_refused(done, *words, status=2):
    assert done.returncode == status, done.stderr
    assert len(done.stderr.splitlines()) == 1, done.stderr
    for word in words:
        assert word in done.stderr


def lines_of(path):
    return path.read_text("utf-8-sig").removesuffix("\n").split("\n")
