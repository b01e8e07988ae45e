"""Small ONNX networks with behaviours that the back ends must cope with."""

import onnx

GRAPHS = {
    "double": "(float[n,2] x) => (float[n,2] y) { y = Add(x, x) }",
    "square": "(float[n,2] x) => (float[n,2] y) { y = Mul(x, x) }",
    # Asks for a petabyte when its batch has more than three rows, so ONNX Runtime really runs out of memory.
    "greedy": """(float[n,2] x) => (float[n,2] y)
        <int64[1] most = {3}, int64[1] vast = {250000000000000}, int64[1] one = {1}> {
        rows = Shape <end = 1> (x)
        over = Greater(rows, most)
        size = Where(over, vast, one)
        zeros = ConstantOfShape(size)
        zero = ReduceSum(zeros)
        y = Add(x, zero) }""",
    # Tells each row how many rows were run with it.
    "company": """(float[n,2] x) => (float[n,2] y) {
        shape = Shape(x)
        rows = Shape <end = 1> (x)
        count = Cast <to = 1> (rows)
        y = Expand(count, shape) }""",
    "lookup": """(int64[n,length] ids, float[n,length] mask) => (float[n,length,2] each, float[n,1] total)
        <float[3,2] table = {0, 1, 2, 3, 4, 5}, int64[1] along = {1}> {
        each = Gather(table, ids)
        total = ReduceSum(mask, along) }""",
}


def write_networks(folder):
    for name, graph in GRAPHS.items():
        model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 17]> {name} {graph}')
        for number, node in enumerate(model.graph.node):
            node.name = f"node{number}"
        onnx.save(model, folder / f"{name}.onnx")
    return folder
