"""Why a value of a study is missing: each code, and what it means."""

REASONS = {
    # The visit as a whole.
    "hidden": "Hidden until it has been scored",
    "no_pictures": "No photo or video was measured at this visit",
    "unreadable": "Its files could not be read, or their poses could not be told",
    "mixed_photos": "Its photos are not of one sitting, or not all the same way round",
    "several_faces": "Several faces are in view, and nobody has said which is the patient's",
    "mirror_changed": "The video turns into its own mirror image, so the sides are not known",
    "no_rest": "There is no resting face to measure from",
    # One pose, or one part of the face in it.
    "not_taken": "That pose was not asked for, or is absent",
    "not_performed": "The movement was not made",
    "no_face": "No face was found",
    "covered": "That part of the face was covered, or outside the picture",
    "too_dark": "Too dark",
    "blurred": "Blurred",
    "too_small": "The face was too small in the picture",
    "turned": "The head was turned too far",
    "stretched": "The picture was stretched",
    "not_seen": "A point that it needs, such as an iris, was not seen",
    "no_ratio": "Its pose was not measured, or both sides moved too little for a ratio",
    "none_found": "Looked for, and none was beyond the error and what healthy faces show",
    # The side.
    "side_unknown": "No side was given, and none is clearly weak",
    "side_in_doubt": "The side that was given and the visits do not all agree",
    "both_sides": "Both sides are affected, so neither is a reference",
    "treated": "The healthy side has been injected, so it is no reference",
    # The grade.
    "too_little_seen": "A movement that a grade needs was absent or not seen",
    "two_sided": "Both sides move too little",
    "other_side": "The weak side is not the one that was given",
    "central": "The mouth is weak by itself, for which the scale is not meant",
    "brow_alone": "Only a brow seems weak, which hair can cause",
    "sides_conflict": "One region is weak on the left, and another on the right",
    "unconfirmed": "A movement was one-sided only once, perhaps on purpose",
    "small_efforts": "The movements were too small",
    "needs_pictures": "The chosen model needs pictures of all nine poses",
    # What people enter.
    "not_entered": "Nobody entered it",
    "undated": "The visit's date is not known",
    "no_onset": "The onset is not known",
    "no_injection": "No injection is on record before this visit",
    "not_applicable": "There is nothing to say",
}
