"""The features that test_pairs.py combines. Each choice is a function that changes a Trial.

Channels and detectors that shine change the shape of the result, so an invariant makes a run of their own.
To add a feature, add its choices to FACTORS, and to CLASHES any pair that mcsim refuses.
"""

import copy

import numpy as np

from program import AIR, box

PHOTONS = 12_000
# The upper layer, the lower one, and one that absorbs nothing.
MEDIA = [
    {"mua": 0.04, "mus": 2.0, "g": 0.7, "n": 1.37},
    {"mua": 0.15, "mus": 3.0, "g": 0.5, "n": 1.5},
    {"mua": 0.0, "mus": 1.5, "g": 0.6, "n": 1.37},
]


class Trial:
    """A layered slab with a clear insert, lit from above, and two wide detectors."""

    def __init__(self, row):
        self.size = [12, 10, 6]
        self.hollow = False
        self.format = "byte"
        self.spare_rows = 0
        self.sweeps = self.fluoresces = False
        self.scatterers = None
        self.smooth = self.graded = False
        self.scene = box(self.size, [], {"Pos": [6.5, 4.5, -2]}, photons=PHOTONS)
        self.scene["Session"] |= {"CurveBins": 7}
        self.scene["Optode"]["Detector"] = [{"Pos": [8, 1, 0], "R": 4}, {"Pos": [5, 4, 0], "R": 9}]
        self.source = self.scene["Optode"]["Source"]
        for name, choice in row.items():
            FACTORS[name][choice](self)

    def labels(self):
        """As [z, y, x]."""
        labels = np.ones(self.size[::-1], np.uint8)
        labels[3:] = 2
        labels[1:3, :, 5:9] = 3
        if self.hollow:
            labels[0, :, :3] = 0
        if self.smooth:
            z, _, x = np.indices(labels.shape)
            labels[(x + 2 * z > 15) & (labels == 2)] = 1
        return labels

    def mua(self):
        """Of each voxel, at the first wavelength. Mixed labels have none."""
        return np.array([0] + [medium["mua"] for medium in MEDIA])[self.labels()]

    def write(self, folder, more_mua=0.0, more_mus=0.0):
        """Writes the volume and gives the input, with these amounts added to every medium."""
        media = [m | {"mua": m["mua"] + more_mua, "mus": m["mus"] + more_mus} for m in MEDIA]
        voxels = labels = self.labels()
        if self.format == "asgn_float":
            table = [[np.nan] * 4] + [list(medium.values()) for medium in media]
            voxels = np.array(table, np.float32)[labels]
        elif self.format == "mixlabel":
            mixed = labels == 3
            voxels = (labels + mixed * (2 << 8 | 16_000 << 16)).astype(np.uint32)
        voxels.tofile(folder / "volume.bin")
        scene = copy.deepcopy(self.scene)
        del scene["Shapes"]
        if self.sweeps:
            scene["Domain"]["Wavelengths"] = [700, 800]
            media = [medium | {"mua": [medium["mua"], 2 * medium["mua"]]} for medium in media]
        if self.fluoresces:
            # The dye is a part of the layer's mua, so the exciting light is as without it.
            scene["Optode"]["Source"]["WaveLength"] = 700
            dye = {"mua": 0.03, "Yield": [0, 0.5], "Lifetime": 1e-11}
            media[0] |= {"mua": [mua - dye["mua"] for mua in media[0]["mua"]], "Fluorophore": dye}
        if self.scatterers == "two terms":
            media[1] = {key: value for key, value in media[1].items() if key != "g"}
            media[1]["Phase"] = {"g1": 0.8, "g2": -0.4, "Share": 0.75}
        media += media[:1] * self.spare_rows
        if self.scatterers == "spheres":
            scene["Optode"]["Source"] |= {"WaveLength": 700, "IQUV": [1, 0.6, 0, 0.8]}
            scene["Domain"]["MieScatter"] = [[m["mua"], 0.15, 0, 1.8, m["n"]] for m in media]
            media = [medium | {"g": 1} for medium in media]  # which keeps its mus
        scene["Domain"]["Media"] += media
        scene["Domain"] |= {"VolumeFile": "volume.bin", "Dim": self.size, "MediaFormat": self.format}
        if self.smooth:
            ball = {"Unit": "grid-mm", "Tag": 2, "O": [3.5, 1.2, 1.4], "R": 1.2}
            scene["Domain"] |= {"Surfaces": "smooth", "Paint": [{"Sphere": ball}]}
        if self.graded:
            scene["Domain"]["Step"] = [[2, 1.5, 1, 0.5, 0.5, 0.5] * 2, 1, [0.25, 0.5, 0.75, 1, 1.5, 2]]
            scene["Optode"]["Unit"] = "mm"
        if self.size[1] == 1:
            flatten(scene["Optode"])
        return scene


def flatten(optodes):
    for optode in [optodes["Source"], *optodes["Detector"]]:
        for key in optode.keys() & {"Pos", "End"}:
            positions = np.array(optode[key], float)
            positions[..., 1] = 0.5
            optode[key] = positions.tolist()


def nothing(trial):
    pass


def keys(section, **values):
    return lambda trial: trial.scene[section].update(values)


def source(**values):
    return lambda trial: trial.source.update(values)


def attributes(**values):
    return lambda trial: vars(trial).update(values)


def built_detectors(trial):
    first, second = trial.scene["Optode"]["Detector"]
    first |= {"NA": 0.9, "Dir": [0, 0, 1]}
    second |= {"Size": [12, 12], "Dir": [0, 0, 1], "R": 1.5}


def timing(trial):
    trial.scene["Session"]["DoMoments"] = True
    trial.source["WaveLength"] = 700
    trial.scene["Optode"]["Detector"][0]["InnerR"] = 1.5
    trial.scene["Optode"] |= {"Response": {"FWHM": 2e-11}, "Correlation": {"Delays": [0, 1e-3], "Db": 1e-6}}


def switch(name, change):
    return {f"no {name}": nothing, name: change}


TWO_SOURCES = {"Pos": [[6.5, 4.5, -2, 2], [4.5, 3.5, -1, 1]], "Dir": [[0, 0, 1], [0.3, 0, 1]]}
PATTERNS = {"Nx": 2, "Ny": 2, "Data": [1, 0.2, 0.5, 2, 0, 1, 0.25, 1]}

FACTORS = {
    "light": {
        "pencil": nothing,
        "focused disk that partly misses": source(Type="disk", Param1=[6], Dir=[0, 0, 1, 30]),
        "sources summed": source(**TWO_SOURCES),
        "sources apart": source(**TWO_SOURCES, ID=-1),
        "patterns": source(
            Type="pattern", Param1=[4, 0, 0, 2], Param2=[0, 3, 0, 2], SrcNum=2, Pattern=PATTERNS
        ),
        "diffuser": source(Type="diffuser", Pos=[3.5, 4.5, 1.6], End=[8.5, 3.5, 2.5]),
        "glowing label": source(Type="glow", Label=3),
    },
    "volume": {
        "labels": nothing,
        "properties by voxel": attributes(format="asgn_float"),
        "mixed labels": attributes(format="mixlabel"),
    },
    "output": {
        "fluence": nothing,
        "jacobian": keys("Session", OutputType="J"),
        "weighted length": keys("Session", OutputType="L"),
        "without volume": keys("Session", DoSaveVolume=False),
    },
    "window": {
        "all light": nothing,
        "gates that cut light off": keys("Forward", T1=9e-11, Dt=3e-11),
        "late start": keys("Forward", T0=2.5e-11, T1=4.25e-10, Dt=4e-10),
    },
    "faces": {
        "plain faces": nothing,
        "cyclic and mirror": keys("Session", BCFlags="cm_cm_"),
        "detecting face": keys("Session", BCFlags="______000001"),
    },
    "guide": {
        "no guide": nothing,
        "guided to detectors": keys("Session", Guide="detectors"),
        "guided to curves": keys("Session", Guide="curves"),
    },
    "reflection": switch("reflection", keys("Session", DoMismatch=True)),
    "specular": switch("specular", keys("Session", DoSpecular=True)),
    "outside": switch("water outside", keys("Domain", Media=[AIR | {"n": 1.33}])),
    "gscatter": switch("gscatter", keys("Session", GScatter=2)),
    "roulette": switch("roulette", keys("Session", MinEnergy=0.4)),
    "phase": switch("phase table", keys("Domain", InverseCDF=[-0.2, 0.5, 0.8, 0.9]))
    | {
        "a medium's own phase function": attributes(scatterers="two terms"),
        "polarised": attributes(scatterers="spheres"),
    },
    "plane": switch("two dimensions", attributes(size=[12, 1, 6])),
    "hollow": switch("zero voxels", attributes(hollow=True)),
    "voxel": switch("small voxels", keys("Domain", LengthUnit=0.6))
    | {"graded voxels": attributes(graded=True)},
    "surfaces": switch("smooth surfaces", attributes(smooth=True)),
    "tally": switch("bins", keys("Session", Tally={"Bin": [3, 2, 1]})),
    "rows": switch("long table of media", attributes(spare_rows=300)),
    "sweep": switch("sweep", attributes(sweeps=True))
    | {"fluorescence": attributes(sweeps=True, fluoresces=True)},
    "camera": switch("camera", keys("Optode", Camera={"Dir": [0, 0, 1], "NA": 0.8, "Pixels": [3, 2]})),
    "probes": switch("isotropic probe", keys("Optode", IsotropicProbes=[[7.5, 0.5, 4.5, 0.1]])),
    "detectors": switch("fibre and rectangle", built_detectors),
    "rings": switch("rings", keys("Optode", Rings={"Count": 12, "Width": 1.5})),
    "frequency": switch("frequencies", source(Frequency=[0, 1e9])) | {"one frequency": source(Frequency=3e9)},
    "timing": switch("annulus, response, moments and correlation", timing),
    "instrument": {"every pair": nothing, "channels": nothing, "detectors shine": nothing},
    "power": switch("power", source(Power=450)) | {"exposure": source(Power=450, Exposure=2)},
    "records": switch("few records", keys("Session", MaxDetPhoton=100)),
    "errors": switch("volume without errors", keys("Session", DoSaveError=False)),
    "trajectories": switch("trajectories", keys("Session", DebugFlag="M", MaxJumpDebug=2000)),
}

CLASHES = [
    *(
        {"properties by voxel", other}
        for other in ("sweep", "fluorescence", "polarised", "a medium's own phase function", "glowing label")
    ),
    *({"polarised", other} for other in ("two dimensions", "gscatter")),
    *({"isotropic probe", other} for other in ("without volume", "bins")),
    {"camera", "two dimensions"},
    {"fluorescence", "annulus, response, moments and correlation"},
    {"properties by voxel", "smooth surfaces"},
    {"mixed labels", "smooth surfaces"},
    {"properties by voxel", "annulus, response, moments and correlation"},
    *({"channels", other} for other in ("patterns", "detecting face", "trajectories")),
    *({"detectors shine", other} for other in ("patterns", "fibre and rectangle")),
]
