"""What the summed-channel paper printed for the female trials of NIST SRE 2008. None of it is our result."""

CITATION = (
    "S. Zhang, C. Zhang, R. Zheng and B. Xu, "
    "“An investigation of summed-channel speaker recognition with multi-session enrollment”"
)

COUNTS = {"models": 709, "enrolment files": 2127, "test files": 1503, "trials": 14891}

# Models with 0, 1, 2 and 3 wrong sides.
TABLE2 = {
    "cos": (688, 14, 0, 7),
    "like": (525, 95, 41, 48),
    "like-bar": (697, 6, 0, 6),
    "post": (693, 7, 0, 9),
    "post-bar": (691, 12, 0, 6),
}
# EER in percent, then minDCF.
TABLE3 = {"LDA": (19.3, 0.0874), "HT-PLDA": (18.8, 0.0736)}
# The same pair for LDA, then for HT-PLDA.
TABLE4 = {
    "cos": (6.460, 0.0316, 4.109, 0.0204),
    "like": (11.429, 0.0436, 8.387, 0.0355),
    "like-bar": (6.521, 0.0317, 4.052, 0.0199),
    "post": (6.582, 0.0320, 4.216, 0.0209),
    "post-bar": (6.575, 0.0319, 4.098, 0.0201),
}
# EER in percent on short3, summed1 and summed2.
TABLE5 = {
    "3conv": (3.082, 3.601, 4.037),
    "3summed1": (3.270, 3.788, 4.209),
    "3summed2": (3.585, 3.972, 4.052),
}
