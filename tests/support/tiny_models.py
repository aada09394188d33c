"""Random backbones that are small enough to make in a test. Each function returns the model's folder."""

MEAN, DEVIATION = [0.2, 0.4, 0.6], [0.5, 0.3, 0.1]
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "red", "sea", "sky", "blue"]
_TRANSFORMER = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}


def _saved(folder, seed, make):
    import torch
    import transformers

    torch.manual_seed(seed)
    for part in make(transformers):
        part.save_pretrained(folder)
    return str(folder)


def save_resnet(folder, seed=0):
    def make(tf):
        yield tf.ResNetModel(tf.ResNetConfig(embedding_size=4, hidden_sizes=[12], depths=[1]))
        yield tf.ConvNextImageProcessorPil(image_mean=MEAN, image_std=DEVIATION)

    return _saved(folder, seed, make)


def save_vit(folder, seed=0):
    def make(tf):
        yield tf.ViTModel(tf.ViTConfig(image_size=32, patch_size=8, **_TRANSFORMER), add_pooling_layer=False)
        yield tf.ViTImageProcessorPil(image_mean=MEAN, image_std=DEVIATION)

    return _saved(folder, seed, make)


def save_bert(folder, seed=0):
    def make(tf):
        yield tf.BertModel(tf.BertConfig(vocab_size=len(WORDS), **_TRANSFORMER))
        yield tf.BertTokenizer(vocab={word: n for n, word in enumerate(WORDS)})

    return _saved(folder, seed, make)
