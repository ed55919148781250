import numpy as np

from gcnpipe import steps
from gcnpipe.data.matrices import dense
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.read import read_graph


def test_a_category_that_looks_like_an_amount_in_the_new_nodes_stays_a_category(tmp_path):
    sizes = ["2 bed", "studio", "loft"]
    rows = "".join(f"n{i},{sizes[i % 3]},{'ab'[i % 2]}\n" for i in range(30))
    files = {name: tmp_path / f"{name}.csv" for name in ("nodes", "edges", "new")}
    files["nodes"].write_text(f"id,layout,label\n{rows}")
    files["edges"].write_text("source,target\nn0,n1\n")
    files["new"].write_text("id,layout\nx,2 bed\ny,2 bed\n")
    params = PrepareParams(label="label")
    known = steps.prepare(read_graph({role: files[role] for role in ("nodes", "edges")}, params))

    params = params.replace(columns=known.encoders.kinds)
    new = read_graph({"nodes": files["new"]}, params, known.graph.ids)
    np.testing.assert_array_equal(dense(known.encoders.transform(new))[0], dense(known.features)[0])
