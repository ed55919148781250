from gcnpipe.project.recompute import read_run

LOCK = """
stages:
  notify: {cmd: echo done}
  upload: {cmd: upload, outs: [{path: "s3://bucket/labels.csv", etag: e}]}
  train: {cmd: train, outs: [{path: data/scores, md5: m}]}
"""


def test_stages_of_the_users_own_do_not_stop_the_gate(tmp_path):
    (tmp_path / "dvc.lock").write_text(LOCK)
    assert read_run(tmp_path).scores == "m"
