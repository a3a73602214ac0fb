"""What each step of a story costs. The story with the lowest total is reported.

A cost is a negative natural logarithm of odds: 2.3 is ten to one against, and 4.6 a hundred to
one. Evidence that a step explains has a negative cost, since a story without the step has to put
that evidence down to chance.
"""

import math

BEAM = 11.0  # A story that falls this far behind the best is dropped.
DRAW_BEAM = 5.0  # The same limit for the alternative explanations of one draw.

# Who is playing.
HAND_BEGINS = 1.0
SEATED_BUT_NOT_PLAYING = 8.0  # Tiles seem to stand along that edge.
COUNTED_BUT_NOT_PLAYING = 4.0  # They were even counted as a hand.
PLAYING_BUT_NOT_SEATED = 2.0

# Fouls. Each is unlikely and none is impossible, so one that is plainly seen wins.
EARLY_DRAW = 5.0
OUT_OF_TURN = 8.5
SECOND_DISCARD = 8.5
FAULTY_ROW = 5.0
INVALID_MELD = 6.0
FORBIDDEN_CHI = 7.0
FALSE_CLAIM = 6.0
BEYOND_THE_WALL = 3.0  # For each draw after the last.

# Calling a face in a river a stray, and no discard, costs STRAY. Each odd thing about the face
# (ODD_*) is subtracted from that.
STRAY = 11.5
AFTER_PLAY = 5.0  # At most, for a face that came when play was over.
BEFORE_SHOWING = 8.0  # The same before a hand was laid open, when play was probably still going on.
AFTER_SHOWING = 2.5  # The same once a hand has been laid open, when people turn tiles over.
NO_PLAY = 4.0  # At most, for a face before play began, or with no play at all.
PLAY_STOPS = 5.0  # Play stops with no visible ending.
ODD_PLACE_PER_MM = 0.09
ODD_APART = 3.2  # For each tile's width, beyond two, between it and the rest of its river.
ODD_SIDEWAYS = 1.5
ODD_ASKEW = 3.0
ODD_NO_FINGERS = 1.5
ODD_OTHERS_FINGERS = 1.5
ODD_BLANK = 3.0  # Fingers, sticks and pale backs are all misread as white dragons.
ODD_FAINT = 6.0  # Times how doubtful the classifier was.
ODD_BRIEF = 5.0
ODD_FOUND_LATE = 1.5
ODD_ON_ANOTHER = 5.0
ODD_IN_A_HANDFUL = 7.0
ODD_ON_THE_WALL = 7.0
ODD_BY_AN_INDICATOR = 4.0  # Beyond a river's rows, where the ura indicators are laid.
ODD_WHILE_CLEARING = 9.0
ODD_TWIN_LEFT = 4.0  # The same face left that river at about that time, so it may be tidying.

# Discards.
OUT_OF_ORDER = 2.5  # It is placed before a tile that lies earlier in its row, or that came earlier.
TOO_LATE_PER_S = 5.0  # The story has it land after it was already seen lying there.
OVERLOOKED = 3.0  # The story has it lying there long before its place last looked empty.
UNSEEN_DISCARD = 6.5
UNSEEN_FIRST = 3.0  # Extra for a first discard, since dealing leaves takes that look like its draw.
FINGERS_AT_AN_EMPTY_RIVER = -4.5  # In place of that. Little but a first discard takes them there.
STILL_UNDER_THE_HAND = 1.5  # In place of UNSEEN_DISCARD, while the fingers may yet uncover it.
UNSEEN_WHILE_BLIND = -4.0
UNSEEN_AND_NO_FINGERS = 2.5  # Its player's fingers never stopped at their river.
UNSEEN_LEFT_NO_GAP = 2.0
UNSEEN_LEFT_A_GAP = -4.0
VANISHED = 4.0  # It left its river though nobody called it. Half if the mat never showed.

# Draws. A take is a change at a wall, or fingers stopping there.
UNSEEN_DRAW = 1.2
UNSEEN_AT_MOST = 3.2  # After an early take, at a table where nearly every draw is seen.
UNSEEN_WITH_NO_CHANCE = 5.5  # Nothing covered the wall's end during the turn.
UNSEEN_WITH_NO_CHANGE = 2.4  # It was covered, but not by that player, and looks the same.
UNSEEN_IN_A_QUICK_TURN = 2.0  # On top of these, where there was hardly time for a legal draw.
PLAIN_CHANGE = -3.5
CHANGE_UNDER_FINGERS = -2.4  # Even a faint one, if the player's own fingers stopped there.
SLIGHT_CHANGE = 0.5
NO_CHANGE = 0.8
OWN_FINGERS_STOPPED = -2.2
OWN_FINGERS_PASSED = -1.0
OTHERS_FINGERS = 2.0
AWAY_FROM_LIVE_END = 3.0
WALL_TIDIED = 4.0  # A tile was put down on the wall, or the wall was pushed.
DRAW_TOO_LATE = 2.5  # The draw would leave no time to discard.
# For each second that a well-seen discard must have landed before it seemed to.
LANDED_SOONER_PER_S = 22.0
SLID_SOONER_PER_S = 5.0  # The same where it may have been slid home unseen.
DRAW_AFTER_KAN = 4.0  # The turn's own draw comes after a kan or a north that was seen to be laid.
REPLACEMENT_SEEN = -3.5
REPLACEMENT_UNSEEN = 0.7

# Melds.
CALL = 3.0
OPEN_KAN = 1.5  # On top of CALL.
KAN_INDICATOR = -2.5  # A face was turned on the wall soon after.
KAN_WITH_NO_INDICATOR = 4.0  # None was, though the first one was in sight and play went on.
CALLED_BUT_STAYED = 7.0
CALLED_UNSEEN = -2.0  # A discard that is called at once is more easily missed.
NO_MELD_SEEN = 2.5
MELD_TILE = -2.7
SHOWN_FOR_CALL = -2.5  # For each tile laid face up on the way to the corner.
CALLED_TILE_SIDEWAYS = -1.5
LATE_PER_S = 0.3  # A meld seems to have come outside its turn.
PROMPT_LATE_PER_S = 1.0  # The same for a tile that was seen as soon as it was laid.
CLOSED_KAN = 3.5
KAN_BACK = -2.0
KAN_IN_THE_HAND = 2.5  # It lies where the hand stands.
KAN_SIDEWAYS = 4.0
FIFTH_OF_A_KIND = 4.0
ADDED_KAN = -3.0  # A fourth tile lies by its pon.
ADDED_APART = 2.5
ADDED_TO_TWO = 5.0  # Only three of the four are in sight.
SET_ASIDE = -4.0
SET_ASIDE_UNSEEN = 2.5  # Only its replacement was seen, at the dead wall.
NEVER_UNCOVERED = 2.5  # On top of that, if the tile was still not in sight when the hand ended.

# Riichi.
RIICHI = 3.5
RIICHI_WITH_OPEN_HAND = 4.0  # Its player called before it, or while it lay sideways.
RIICHI_NEVER_STAKED = 4.0  # No stick was put down, and it was straightened as play went on.
RIICHI_SIDEWAYS = -6.5
RIICHI_UPRIGHT = 3.0
RIICHI_STICK = -5.0

# Endings.
SHOWN_TILE = -2.2  # For each of the first ten in a row laid open.
NINE_TERMINALS = -6.0
WALL_RAN_OUT = -3.0
READ_HAND = -7.5  # The row makes a valid hand. A reading that costs more than this gain is dropped.
HIDDEN_IN_A_GAP = 3.2
HIDDEN_AT_AN_END = 5.0
HIDDEN_WINNING_TILE = 3.5
GAP_LEFT_EMPTY = 2.5  # The row has room for a tile, yet the hidden one is put at an end.
# To leave a clear face of the row out of the hand. Less if it is faint or apart.
NOT_OF_THE_HAND = 6.0
SHOWN_OUT_OF_ORDER = 3.0  # For a reading in which one tile would be out of order in a sorted row.
BETWEEN_NEIGHBOURS = 1.2  # On top of that, for a hidden tile whose place in the row is known.
UNSEEN_WINNING_DRAW = 1.5
UNSEEN_DRAW_AND_TILE = 5.0
PASSED_A_WIN = 4.0
RON_AFTER_DRAWING = 2.5
RON_LATE_PER_S = 0.6  # A turn that was not seen may have come between.
RON_TILE_STAYED = 5.0  # It is in the winner's row, yet still in the river.
DRAW_LEFT_IN_WALL = 4.5  # For each draw still in the wall, in a hand that supposedly ran out.

# Names. A face has these odds of being a tile that the classifier did not even suggest.
MISREAD_CLEAR = 0.0003
MISREAD_IN_SUIT, MISREAD_OTHERWISE = 0.08, 0.01  # On top of that, times how faint it is.

# Limits on the confidence of an event.
GUESSED = 0.5  # The move was not seen, but the story needs it. The referee accuses nobody on it.
REVIEW = 0.85  # It may raise an incident, but not a `sure` one.


def confidence(margin: float) -> float:
    """The probability of a claim whose best rival story costs `margin` more."""
    return min(1 / (1 + math.exp(-max(margin, -30))), 0.99)
