"""Names of pretrained weights on the Hugging Face hub, and the commits that they stand for."""

COMMITS = {
    "google/siglip-base-patch16-224": ["7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"],
    "microsoft/layoutlm-base-uncased": ["30e3cdd39c11f09757b0fcf7598533d05052acef"],
    "microsoft/trocr-base-handwritten": ["eaacaf452b06415df8f10bb6fad3a4c11e609406"],
    "sentence-transformers/all-MiniLM-L6-v2": ["1110a243fdf4706b3f48f1d95db1a4f5529b4d41"],
    "timm/mobilenetv3_large_100.ra_in1k": ["96f46a1c52932f27492dff66c72378eb99b443a7"],
    "timm/resnet18.a1_in1k": ["491b427b45c94c7fb0e78b5474cc919aff584bbf"],
    "timm/resnet34.a1_in1k": ["0e8757122c4c09b15fb9300c0fd09b3fe89e28bf"],
    "timm/resnet50.a1_in1k": ["767268603ca0cb0bfe326fa87277f19c419566ef"],
}
"""The last of each is used. To move a pin, append: stored identities that name no commit mean the first."""


def pinned(name: str) -> str:
    """`REPOSITORY@COMMIT` for a bare name that has a pin. Any other name is returned as it is."""
    return f"{name}@{COMMITS[name][-1]}" if name in COMMITS else name


def weights_identity(name: str) -> str:
    """One spelling for each commit. A repository's first pin goes unsaid, as it does in models that users hold."""
    repository, _, commit = pinned(name).partition("@")
    return repository if [commit] == COMMITS.get(repository, [])[:1] else pinned(name)
