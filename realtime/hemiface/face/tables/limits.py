"""The limits of every judgement. Those of one region or one movement are in its own table.

Each names its source:

- Literature: published normal values, as docs/measures.md gives them.
- Footage: real, unscripted video of 37 people presumed healthy (`tools.scorecard footage`).
- Healthy faces: the posed landmarks of 10 real people, and 66 real smiles (`tools.evaluate real`).
- Simulator: patients on the training head families.
- Chosen: a policy, which no data decides.
"""

# Error, as the standard deviation of a left-right difference

# Simulator: the error of one view, in its pixels.
ERROR_PX = 0.35
# Footage: points that jitter from frame to frame are also wrong for longer, by this many times
# their median step over this long.
ERROR_PER_JITTER = 1.5
JITTER_OVER_S = 1.5
# Simulator: most of a point's stated error is the same in every picture of one sitting, and on both
# sides. This share of it is not.
POINT_ERROR_SHARE = 0.3
# Photos with manually placed points: the error that lasts, as shares of that stated error and of
# the difference itself, since a palsied face is less like those that the tracker learnt from. A
# frame is read less carefully, and a bed must not doubt a droop for being large.
LASTING_IN_PHOTO, LASTING_IN_VIDEO = (0.7, 0.18), (0.9, 0.0)
# Footage: with one eye covered, the line through the eyes is a guess, which tilts brows and corners
# by about this much.
ONE_EYE_ERROR_MM = 1.2
# Simulator: skin whose stated error is larger than this is not measured.
MOST_SKIN_ERROR_MM = 1.5
# Chosen: a difference is believed beyond this many errors.
BELIEVED_ERRORS = 3.0
# Simulator: one camera cannot see depth well, and a feature whose depth is wrong by this much
# seems to slide as the head turns. An expression alone changes the measured pose a little.
BROW_DEPTH_ERROR_MM = 8.0
MOUTH_DEPTH_ERROR_MM = 22.0
POSE_NOISE_DEG = 3.0

# Holds

# Footage: a face is still when its measures stay near their median for this long.
STILL_S = 0.4
LOOK_EVERY_S = 0.1
# Footage: consecutive still moments are one hold while they differ by under this many times that.
SAME_HOLD_FACTOR = 1.7
# Literature: a syllable or a twitch is shorter than the first, and a blink than the second.
MOVEMENT_S = 0.3
CLOSURE_S = 0.5
# Chosen: a movement or a flag has ended once it has been absent this long.
RELEASE_S = 0.25

# Speech

# Footage: a talking or chewing mouth changes direction by this much, this often in this time. A
# single movement turns once. It has stopped after a pause this long.
SPEECH_SWING_MM = 1.5
SPEECH_TURNS = 3
SPEECH_WITHIN_S = 1.3
SPEECH_PAUSE_S = 0.6

# Rest

# Footage: a resting face wanders this far without being another expression.
SAME_FACE_MM = 2.5
# Chosen: the evidence that a face is the resting one, counted in returns to it from a new
# movement. A stay doubles its return once it has lasted `REST_STAY_S`. All evidence fades, and
# none exceeds that of a rest that was given.
REST_SAME_RETURN = 0.3
REST_STAY_S = 2.0
REST_SPEECH_PER_S = 0.8
REST_FIRST_SEEN = 0.25
REST_GIVEN = 6.0
REST_FADES_S = 60.0
REST_SWITCH_LEAD = 0.2
# Healthy faces: a resting mouth's width, on the average face's scale.
RESTING_WIDTH_MM = (51.0, 4.0)
# Footage: a frown lowers the brows less than this. Each millimetre beyond it counts this much.
FROWN_MM = 4.5
REST_BROW_COST = 0.12
# Simulator: rest is measured over its last seconds, leaving out those next to a movement, which
# is under way for a while before it is large enough to be noticed.
REST_MEMORY_S = 4.0
REST_BEFORE_MOVEMENT_S = 0.6
REST_AFTER_MOVEMENT_S = 0.3
# Simulator: how a face's points slide as its head sways is learnt over this much rest. Less sway
# teaches little, no slide is steeper, and none of it holds for a larger turn.
SWAY_MEMORY_S = 12.0
LEAST_SWAY_DEG = 0.3
STEEPEST_SLIDE_MM_PER_DEG = 0.45
MOST_SWAY_DEG = 6.0

# Eyes

# Footage and healthy faces: a shut eye reads under the first. It may read as much as the second
# when it is squeezed or lit from the side, but its twin then errs with it.
SHUT_MM = 1.0
OPEN_MM = 2.0
# Simulator: one shut eye may read up to this much more than the other, in light from the side.
SLIT_MM = 1.3
# Literature: a waking eye is open at least this far.
AWAKE_MM = 4.5
# Footage: looking down closes less than this share of the gap, and a closure more.
CLOSURE_SHARE = 0.7
# Simulator and the flaccid trace: a lid that is willed shut sinks this share of the way, even
# when it is paralysed, and the second share on average. The eye beside a wink does not.
PASSIVE_CLOSURE_SHARE = 0.4
PARALYSED_CLOSURE_SHARE = 0.45
# Literature: lids fall within this time in a blink, and half of all blinks are partial.
BLINK_CLOSING_S = 0.21
BLINK_LEAST_SHARE = 0.3
BLINK_LEAST_MM = 2.0
BLINK_REOPENED_SHARE = 0.6
# Footage: noise has many frames in which to look like a blink, so a blink passes this many errors.
BLINK_ERRORS = 4.0
# Chosen: the rate is taken over the last minute, once there is this much of it.
BLINK_RATE_OVER_S = 60.0
BLINK_RATE_AFTER_S = 10.0

# Onsets

# Simulator: within this time, even a partial blink takes the lids this far over the irises, on
# average. One lid alone must go further. A glance down takes the iris along, so it does neither.
ONSET_FALL_S = 0.085
ONSET_BOTH_LIDS_MM = 1.7
ONSET_ONE_LID_MM = 2.8
# Simulator: the share of a lid's fall that is counted once the lid hides the iris.
ONSET_IRIS_LOST_SHARE = 0.75
# Chosen: a lid is taking part once it has fallen this far, and a weak one may be this late.
ONSET_JOINS_MM = 1.0
ONSET_JOINS_S = 0.15
# Literature: no second blink begins this soon.
ONSET_AGAIN_S = 0.2
# Chosen: a brow or a corner has started once it is this far from rest, and is back at half that.
ONSET_MOVED_MM = 2.0

# Telling movements apart

# Healthy faces: the lips part this far in an open smile.
TEETH_SHOW_MM = 3.0
# Healthy faces: a forced closure, like a frown, pulls the brows down or the cheeks up this far.
FORCED_MM = 2.0
# Footage and simulator: in a turned head a corner can seem drawn in by this much, for each degree.
NARROWS_MM_PER_DEG = 0.12
# Footage and healthy faces: a jaw or a lower lip that drops this far is yawning or gaping.
GAPE_MM = 14.0

# Efforts

# Chosen: an attempt under this share of the fullest one says little of what the face can do.
FULL_EFFORT_SHARE = 0.6
# Footage: a movement that was asked for was made if it went this far.
LEAST_PERFORMED_MM = 1.0
# Chosen: a patient can change within a visit, so an attempt this old gives way to any new one.
STALE_S = 300.0
# Chosen: after this long with no face, the next one may be someone else's.
FORGET_AFTER_S = 15.0
# Chosen: nothing was held across a hole in the frames longer than this.
LONGEST_HOLE_S = 1.0

# Flags

# Literature: synkinesis is held for longer than a blink.
FLAG_HOLD_S = 0.3
# Footage and simulator: on a side that has shown itself weak, a movement that healthy faces never
# make is believed beyond this many errors.
BORNE_OUT_ERRORS = 2.0
# Simulator: a trigger is recognised after the movement that it sets off, so less is asked of it.
FLAG_TRIGGER_S = 0.18
# Footage: synkinesis comes with its trigger, and so within this long of the trigger's growing.
FLAG_FOLLOWS_S = 1.2
# Simulator: once past its threshold, a movement may waver to the first share of it. It begins and
# ends at the second share of the least that is flagged.
FLAG_WAVER_SHARE = 0.88
FLAG_RELEASE_SHARE = 0.6
# Simulator: on a side known to be palsied, this share of the twin's movement is allowed for.
PALSIED_UNEVEN_SHARE = 0.1
# Healthy faces: what is allowed on top while the face may be healthy, in a region that does not
# and that does join in the movement.
HEALTHY_MARGIN_MM = (0.2, 0.5)
# Simulator: a side that makes the movement this much better than the other is the healthy one.
HEALTHY_LEAD_SHARE = 0.15
# Footage: one that makes it this much better is winking or smirking, even if it is the given one.
GESTURE_LEAD_SHARE = 0.4
# Healthy faces: both sides seem to sink this far when the eyes shut and the head's frame slips.
FRAME_SLIP_MM = 1.0
# Footage: with no trigger to go by, a spasm must be this many times larger and last this long,
# while the other eye does under this share of it.
SPASM_FACTOR = 1.7
SPASM_HOLD_S = 0.38
SPASM_OTHER_EYE_SHARE = 0.3

# Conclusions

# Literature: brow and smile together, as a share of the usual. Under the first, even movements
# are too small to grade; the second is about one standard deviation under the usual.
FEEBLE_SHARE = 0.4
SMALL_SHARE = 0.75

# Scales. They are written in words, so the limits that turn measures into their steps are ours.

# Literature: the steps of the Facial Nerve Grading Scale 2.0, of which the first and the last
# two are chosen, and the totals at which its grades begin.
FNGS_STEPS = (0.9, 0.75, 0.5, 0.2, 0.07)
FNGS_GRADE_TOTALS = (5, 10, 15, 20, 24)
# Chosen: the shares under which Sunnybrook's voluntary score is one step worse.
SUNNYBROOK_COMPLETE_SHARE = 0.75
SUNNYBROOK_STEPS = (0.7, 0.4, 0.12)
# Simulator: cheeks that rise less than this say too little of each other to score the fold.
CHEEK_TESTED_MM = 1.5
# Healthy faces: a resting fold may be shallower than its twin by this share and this depth. It is
# absent under the third share. Light that differs between the cheeks by the fourth changes depths
# more than a palsy does.
FOLD_UNEVEN_SHARE = 0.45
FOLD_UNEVEN_DEPTH = 0.05
FOLD_ABSENT_SHARE = 0.25
FOLD_EVEN_LIGHT_SHARE = 0.25
# Chosen: where synkinesis becomes obvious, and disfiguring.
SYNKINESIS_STEPS_MM = (2.5, 4.5)
