"""The scene in which the picture and the report are measured."""

BALL_MM, VESSEL_MM = 4, 0.2  # radii


def graded_ball(tally=None):
    """A body of 20 x 20 x 15 mm on a graded grid, lit from below.

    It holds a ball about (10, 10, 9), and a vessel at z = 3.6 mm that has no voxel's centre.
    """
    vessel = {"Tag": 3, "C0": [4, 10.3, 3.6], "C1": [16, 10.3, 3.6], "R": VESSEL_MM}
    return {
        "Session": {"ID": "run", "Photons": 10_000, "RNGSeed": 3} | ({"Tally": tally} if tally else {}),
        "Forward": {"T0": 0, "T1": 1e-9, "Dt": 5e-10},
        "Domain": {
            "OriginType": 1,
            "Step": [1, 2, [0.25] * 8 + [0.5] * 6 + [2] * 5],
            "Surfaces": "smooth",
            "Media": [[0, 0, 1, 1]] + [[mua, 2, 0.5, 1.4] for mua in (0.02, 0.1, 1)],
        },
        "Optode": {
            "Unit": "mm",
            "Source": {"Pos": [10.2, 10.3, -1], "Dir": [0, 0, 1]},
            "Detector": [{"Pos": [15, 10.3, 2], "R": 1.5}],
        },
        "Shapes": [
            {"Grid": {"Tag": 0, "Size": [20, 10, 19]}},
            {"Unit": "mm"},
            {"Sphere": {"Tag": 1, "O": [10, 10, 9.4], "R": 9}},
            {"Sphere": {"Tag": 2, "O": [10, 10, 9], "R": BALL_MM}},
            {"Cylinder": vessel},
        ],
    }
