"""Steps of published architectures with random weights, for fusion.py: models.py NAME TRACE.json.gz [compile].

It needs a GPU, torchvision, timm and transformers.
"""

import sys

import torch
from torch.nn import functional

WORDS, CLASSES = 16384, 1000
TOKENS, IMAGES = (8, 1024), (64, 3, 224, 224)
DECODER = {
    "hidden_size": 2048,
    "intermediate_size": 5632,
    "num_attention_heads": 16,
    "num_key_value_heads": 4,
    "head_dim": 128,
    "num_hidden_layers": 2,
}
LANGUAGE_MODELS = {
    "gpt2": {"n_layer": 2},
    "llama": DECODER,
    "qwen3": DECODER,
    "gemma": DECODER,
    "bert": {"num_hidden_layers": 2, "max_position_embeddings": 1024},
    "gpt_neox": {"hidden_size": 1024, "intermediate_size": 4096, "num_attention_heads": 16, "num_hidden_layers": 2},
}
TIMM_MODELS = {
    "vit": ("vit_base_patch16_224", {"depth": 2}),
    "convnext": ("convnext_tiny", {"depths": (1, 1, 1, 1)}),
    "swin": ("swin_tiny_patch4_window7_224", {"depths": (2, 2, 1, 1)}),
}


def language_model(name):
    import transformers

    settings = transformers.AutoConfig.for_model(name, vocab_size=WORDS, use_cache=False, **LANGUAGE_MODELS[name])
    kind = transformers.AutoModelForMaskedLM if name == "bert" else transformers.AutoModelForCausalLM
    words = torch.randint(WORDS, TOKENS, device="cuda")
    return kind.from_config(settings).cuda().bfloat16().train(), words, words.flatten()


def vision_model(name):
    if name in TIMM_MODELS:
        import timm

        model = timm.create_model(TIMM_MODELS[name][0], **TIMM_MODELS[name][1])
    else:
        import torchvision

        model = torchvision.models.get_model(name)
    last = {"memory_format": torch.channels_last}
    images = torch.randn(IMAGES, device="cuda")
    return model.cuda().to(**last), images.to(**last), torch.randint(CLASSES, IMAGES[:1], device="cuda")


def warmed_up_step(name, *, compiled):
    """Language models train in BF16, and the others under autocast. A name that ends in `-eval` only infers."""
    architecture = name.removesuffix("-eval")
    is_training, is_language = name == architecture, architecture in LANGUAGE_MODELS
    model, batch, labels = (language_model if is_language else vision_model)(architecture)
    model.train(is_training)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4, fused=True)
    forward = torch.compile(model) if compiled else model

    def step():
        with torch.autocast("cuda", torch.bfloat16, enabled=not is_language), torch.set_grad_enabled(is_training):
            scores = forward(batch).logits.flatten(0, 1) if is_language else forward(batch)
        if is_training:
            functional.cross_entropy(scores, labels).backward()
            optimizer.step()
            optimizer.zero_grad()
        torch.cuda.synchronize()

    for _ in range(3):
        step()
    return step


def trace(step, path):
    with torch.profiler.profile(record_shapes=True, with_stack=True) as profiler:
        step()
    profiler.export_chrome_trace(path)


if __name__ == "__main__":
    trace(warmed_up_step(sys.argv[1], compiled="compile" in sys.argv), sys.argv[2])
