"""The five datasets of the THH and HDMFH papers: what each is, and where it comes from."""

from dataclasses import dataclass, field

from hashbench.datasets.drawn_split import DrawnSplit


@dataclass(frozen=True)
class Download:
    url: str
    algorithm: str  # sha256, or git-blob: the SHA-1 of "blob <size>\0" and the content
    checksum: str


@dataclass(frozen=True)
class Entry:
    name: str
    variant: str
    items: int
    classes: int
    views: dict[str, int]
    splits: dict[str, DrawnSplit]
    manual_steps: str
    citation: str
    download: Download | None = None
    class_sizes: tuple[int, ...] = ()  # in falling order
    # Of all items and of the standard queries, where the features themselves are known: see `signature`.
    signatures: tuple[float, float] | None = None
    other_variants: dict[tuple[int, int], str] = field(default_factory=dict)  # names, by items and classes


def _github(repository: str, commit: str, path: str) -> str:
    return f"https://raw.githubusercontent.com/{repository}/{commit}/{path}"


def _hdmfh(train: int, query: int) -> DrawnSplit:
    return DrawnSplit(query=query, train=train, database="train")


ENTRIES = [
    Entry(
        name="wiki",
        variant="128-d SIFT histograms and 10-d LDA topics",
        items=2866,
        classes=10,
        views={"image": 128, "text": 10},
        splits={"thh": DrawnSplit(query=0.05, database="train")},
        class_sizes=(451, 360, 340, 333, 285, 267, 237, 236, 185, 172),
        signatures=(7513.933513, 1730.296823),
        download=Download(
            _github(
                "llcing/Cross-modal-hashing-SRLCH",
                "5df457f9f28d43fd94291d80b586f0b9d75b3e05",
                "dataset/wikiData.mat",
            ),
            "sha256",
            "915bad0fd08b6cdd6cb5ebd6c831787d70885b4c340f8c796e54752f03d9332c",
        ),
        manual_steps=(
            "Put raw_features.mat and the .list files from http://www.svcl.ucsd.edu/projects/crossmodal/ "
            "in a folder, then run: hashbench data import FOLDER --name wiki"
        ),
        citation="""@inproceedings{rasiwasia2010wiki,
  author = {Rasiwasia, Nikhil and others},
  title = {A New Approach to Cross-Modal Multimedia Retrieval},
  booktitle = {ACM Multimedia},
  pages = {251--260},
  year = {2010}
}""",
    ),
    Entry(
        name="nus-wide",
        variant="the 10 commonest concepts; 500-d SIFT bags of words and 1,000 tags",
        items=186_577,
        classes=10,
        views={"image": 500, "text": 1000},
        splits={"thh": DrawnSplit(query=0.01, train=0.03, database="rest"), "hdmfh": _hdmfh(5000, 1000)},
        class_sizes=(74190, 54087, 51577, 35264, 33887, 22561, 17835, 15051, 14345, 13392),
        other_variants={(195_834, 21): "nus-wide-21", (209_347, 81): "nus-wide-81"},
        manual_steps=(
            "Put Groundtruth.zip, the tags (AllTags1k.txt) and the low-level features (BoW_int.dat) from "
            "https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide/NUS-WIDE.html in a folder, "
            "unpack any archive that is not a zip, then run: hashbench data import FOLDER --name nus-wide"
        ),
        citation="""@inproceedings{chua2009nuswide,
  author = {Chua, Tat-Seng and Tang, Jinhui and Hong, Richang and Li, Haojie and Luo, Zhiping and
            Zheng, Yantao},
  title = {{NUS-WIDE}: A Real-World Web Image Database from {National University of Singapore}},
  booktitle = {ACM CIVR},
  year = {2009}
}""",
    ),
    Entry(
        name="mirflickr",
        variant="16,738 pairs of 150-d image and 500-d text features",
        items=16_738,
        classes=24,
        views={"image": 150, "text": 500},
        splits={"hdmfh": _hdmfh(5000, 836)},
        other_variants={(20_015, 24): "mirflickr-20015"},
        download=Download(
            _github("Wangdi-Xidian/LCMFH", "1eaeb078beb293438dd4b74de75ddfb727a391ca", "mirflickr25k.mat"),
            "git-blob",
            "925f592c348c418898aea4fde32aae00c96284be",
        ),
        manual_steps=(
            "Get mirflickr25k.mat from https://github.com/Wangdi-Xidian/LCMFH, "
            "then run: hashbench data import mirflickr25k.mat --name mirflickr"
        ),
        citation="""@inproceedings{huiskes2008mirflickr,
  author = {Huiskes, Mark J. and Lew, Michael S.},
  title = {The {MIR Flickr} Retrieval Evaluation},
  booktitle = {ACM Multimedia Information Retrieval},
  pages = {39--43},
  year = {2008}
}""",
    ),
    Entry(
        name="pascal-voc",
        variant="VOC 2007's single-label items; 512-d GIST and 399 tags",
        items=5649,
        classes=20,
        views={"image": 512, "text": 399},
        splits={"hdmfh": _hdmfh(2808, 2841)},
        download=Download(
            _github(
                "DanielTrosten/mvc", "1212f799653ba90c07f49e46dbdea1e852b0db88", "data/processed/voc.npz"
            ),
            "git-blob",
            "7f21136078f726939e8f2e567970116a3e802bb1",
        ),
        manual_steps=(
            "Get data/processed/voc.npz from https://github.com/DanielTrosten/mvc, "
            "then run: hashbench data import voc.npz --name pascal-voc"
        ),
        citation="""@article{everingham2010voc,
  author = {Everingham, Mark and Van Gool, Luc and Williams, Christopher K. I. and Winn, John and
            Zisserman, Andrew},
  title = {The {Pascal} Visual Object Classes ({VOC}) Challenge},
  journal = {International Journal of Computer Vision},
  volume = {88},
  number = {2},
  pages = {303--338},
  year = {2010}
}""",
    ),
    Entry(
        name="xmedia",
        variant="triples of 128-d image, 10-d text and 29-d audio features, paired within class",
        items=1000,
        classes=20,
        views={"image": 128, "text": 10, "audio": 29},
        splits={"hdmfh": _hdmfh(800, 200)},
        class_sizes=(50,) * 20,
        manual_steps=(
            "Get XMediaFeatures.mat (XMedia, not XMediaNet) from http://www.icst.pku.edu.cn/mipl/xmedia/, "
            "then run: hashbench data import XMediaFeatures.mat --name xmedia"
        ),
        citation="""@article{peng2015xmedia,
  author = {Peng, Yuxin and Zhai, Xiaohua and Zhao, Yunzhen and Huang, Xin},
  title = {Semi-Supervised Cross-Media Feature Learning with Unified Patch Graph Regularization},
  journal = {IEEE Transactions on Circuits and Systems for Video Technology},
  volume = {26},
  number = {3},
  pages = {583--596},
  year = {2015}
}""",
    ),
]
