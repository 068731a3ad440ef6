"""Co-clusters of a tagged corpus beside scikit-learn's NMF, and memory on a large table."""

import warnings
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
from scipy.sparse import coo_array
from sklearn.decomposition import NMF

import rotcore
from benchmarks.measure import in_new_process, race, report
from rotcore.coclusters.factors import distributions

WORDS, CLASSES = 1000, 20


def run(tagged):
    if tagged:
        word_classes(tagged)
    else:
        print("  Give --tagged FILE to measure perplexity, tag accuracy and time.")
    setup = """
        import numpy as np, rotcore, scipy.sparse
        random, size, cells = np.random.default_rng(0), 50_000, 2_050_000
        rows = random.integers(size, size=cells)
        classes = (rows + random.geometric(0.7, cells)) % 50
        columns = classes + 50 * random.integers(1000, size=cells)
        matrix = scipy.sparse.coo_array((random.geometric(0.4, cells), (rows, columns)))
        counts = rotcore.Counts(range(size), range(size), matrix)
        assert counts.matrix.nnz >= 2_000_000
    """
    seconds, peak = in_new_process("rotcore.cocluster(counts, 50, 50)", setup)
    report("MB for 50,000², 2 million cells, 50 classes", peak, f"{seconds:.0f} s", at_most=1000)


def word_classes(path):
    """Report perplexity, tag accuracy and time on a tagged corpus, with a tenth held out."""
    blocks = path.read_text(encoding="utf-8").strip().split("\n\n")
    sentences = [
        [(word.lower(), tag) for word, tag in (line.split("\t") for line in block.splitlines())]
        for block in blocks
    ]
    held, training = sentences[::10], [each for i, each in enumerate(sentences) if i % 10]
    words = [
        word
        for word, _ in Counter(word for each in training for word, _ in each).most_common(WORDS)
    ]

    def bigrams(part, rows, columns):
        rows, columns = ({word: i for i, word in enumerate(names)} for names in (rows, columns))
        pairs = [
            (rows[a], columns[b])
            for each in part
            for (a, _), (b, _) in pairwise(each)
            if a in rows and b in columns
        ]
        return coo_array(
            (np.ones(len(pairs)), np.transpose(pairs)), (len(rows), len(columns))
        ).tocsr()

    counts = rotcore.Counts(words, words, bigrams(training, words, words))
    test = bigrams(held, counts.rows, counts.columns).toarray()
    unigram = counts.matrix.sum(axis=0) / counts.matrix.sum()

    def score(membership, predicted):
        """Return the held-out perplexity, and the share of tokens with their class's top tag."""
        perplexity = np.exp(-np.sum(test * np.log(0.99 * predicted + 0.01 * unigram)) / test.sum())
        class_of, tags = (
            dict(zip(counts.rows, membership.argmax(axis=1), strict=True)),
            defaultdict(Counter),
        )
        for word, tag in (token for each in training for token in each if token[0] in class_of):
            tags[class_of[word]][tag] += 1
        return perplexity, sum(max(each.values()) for each in tags.values()) / sum(
            each.total() for each in tags.values()
        )

    def ours():
        return rotcore.cocluster(counts, CLASSES, CLASSES)

    def peer():
        nmf = NMF(
            CLASSES, beta_loss="kullback-leibler", solver="mu", init="nndsvda", random_state=0
        )
        with warnings.catch_warnings(action="ignore"):
            return nmf.fit_transform(counts.matrix), nmf.components_

    result, (left, right) = ours(), peer()
    perplexity, accuracy = score(
        result.membership, result.membership @ result.transition @ result.emission
    )
    their_perplexity, their_accuracy = score(left * right.sum(axis=1), distributions(left @ right))
    fast, slow = race(ours, peer)
    report(
        "held-out perplexity",
        perplexity,
        f"NMF {their_perplexity:.0f}, unigram {score(left, unigram)[0]:.0f}",
        at_most=125,
    )
    report("tag accuracy", accuracy, f"NMF {their_accuracy:.3f}", at_least=0.585)
    report("time: NMF / ours", slow / fast, f"{slow:.2f} s, {fast:.2f} s", at_least=2)
