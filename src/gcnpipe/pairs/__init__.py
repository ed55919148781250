"""Link prediction. Start with steps.py.

Training hides some of its own links in turn (samples.py), and learns to tell them from non-links
by each pair's context (reach.py). To suggest links, a trained model then ranks a shortlist of
candidates for each node (ranker.py), and answers under the user's IDs (suggester.py).
"""
