import pytest
import torch

from unbinder.errors import UnbinderError
from unbinder_models.onnx_export import check_parity, export_onnx
from unbinder_models.pages.head import HeadShape, PageHead, save_head


def test_the_page_head_exports_faithfully_and_parity_fails_once_a_weight_differs(tmp_path):
    torch.manual_seed(0)
    head = PageHead(HeadShape((6, 4, 5), rank=3, types=2, prototypes=4))
    for buffer in head.buffers():
        buffer.normal_()
    example = {"embeddings": torch.randn(7, 10), "terms": torch.rand(7, 5).round()}
    save_head(head, tmp_path, *example.values())
    check_parity(head, tmp_path / "head.onnx", [example], 1e-4)
    head.types.bias.data[0] += 0.1
    with pytest.raises(UnbinderError, match="differs from the torch network"):
        check_parity(head, tmp_path / "head.onnx", [example], 1e-4)


def test_an_export_that_baked_in_the_traced_size_is_refused(tmp_path):
    class Mean(torch.nn.Module):
        def forward(self, rows):
            return rows / int(rows.shape[0])

    examples = [{"rows": torch.ones(count, 2)} for count in (2, 5)]
    with pytest.raises(UnbinderError, match="differs"):
        export_onnx(Mean(), tmp_path / "mean.onnx", examples, {"rows": {0: "n"}, "out": {0: "n"}})
