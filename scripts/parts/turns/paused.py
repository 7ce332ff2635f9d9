"""Model-written sentences with a pause inside, for the cut-in measure.

They were written without sight of the rules. Tune nothing on them, or replace them afterwards.

The two parts are rendered apart. The first usually ends on a comma, which keeps the tune unfinished; every
fourth has none.
"""

import io
import subprocess
import wave

import numpy as np
import soxr

from tests.support.voices import VOICES, speak

RATE = 16_000
PAUSES_S = (0.3, 0.9, 1.7, 0.5, 1.3, 0.7, 1.1)
SPEAKERS = (*VOICES, "espeak:en-us", "espeak:en-gb+f3")
SENTENCES = """\
Turn off the | lamp next to the sofa.
What's the weather going to be like in | Edinburgh this weekend?
Add eggs, butter and | a bag of flour to my shopping list.
Remind me to | call the dentist tomorrow morning.
Could you play some, um | old soul music in the kitchen?
I was wondering whether | the pharmacy is open on Sundays.
How many tablespoons are there in a | quarter of a cup?
Send a message to Priya saying | I'll be ten minutes late.
My sister | is coming on Friday, so put that in the calendar.
Make the bedroom a little | warmer, please.
Who directed that film about | the shark and the beach town?
If it starts raining, | close the skylight.
Wake me up at, uh | quarter past six.
I need a really good | recipe for leftover rice.
Can you tell me | how far away the moon is?
Please cancel my | three o'clock appointment.
It's freezing in here because | somebody left the back door open.
Which is bigger, Portugal or | Hungary?
Put | the hallway lights on half brightness.
How do you say | good evening in Japanese?
The dishwasher keeps | beeping and I don't know why.
Is there an | earlier train to Manchester?
Move the meeting from Tuesday to | Thursday afternoon.
I'd like to hear the latest | episode of my gardening podcast.
When the washing machine finishes, could you | let me know?
What does | ubiquitous mean?
Order another box of | those unscented laundry tablets.
Tell the kids that | dinner is on the table.
Um, how long should I | boil an egg for a runny yolk?
I liked that song, but | it was a bit too loud.
Show me the camera by the, er | side gate.
Did anyone | ring the doorbell while I was out?
Convert seventy-five dollars into | Swiss francs.
Where's the nearest | place that repairs bicycles?
Don't let me forget that the plumber is | arriving between eight and ten.
Lock all the doors and then | switch on the alarm.
We're thinking of | driving to the coast on Saturday.
What's fifteen percent of | two hundred and forty?
Give me three | ideas for a rainy afternoon with a toddler.
Is it safe for dogs to eat, um | raw carrots?
The thing I wanted to ask you was | when the clocks go back.
Start the vacuum in every room except | the nursery.
Why do cats always | knock things off tables?
Call Daniel's | office number.
Before I leave for work, | read me the headlines.
Keep the fan running until | about midnight.
I can't find | my phone anywhere.
Who won the match between Arsenal and | Newcastle last night?
Actually, I think I'd rather | listen to the radio.
Has the parcel from | the bookshop been delivered yet?
Change the colour of the desk light to, like | a soft orange.
That was the most | ridiculous joke I've ever heard.
Find a restaurant that serves | vegetarian food and stays open late.
How much | electricity did we use last month?
Make a note that the spare key is under | the blue flowerpot.
Good morning, do I have any | meetings before lunch?
Would it be quicker to walk than to | take the bus?
The tomatoes in the greenhouse | need watering every other day.
Hey, what was the name of the woman who | discovered radium?
Skip ahead by, hmm | thirty seconds or so.
""".splitlines()


def paused_sentences(count):
    """Yield a label and the samples of each."""
    for index, line in enumerate(SENTENCES[:count]):
        speaker, pause_s = SPEAKERS[index % len(SPEAKERS)], PAUSES_S[index % len(PAUSES_S)]
        head, tail = (part.strip() for part in line.split("|"))
        first = _render(head if index % 4 == 3 else f"{head.rstrip(',')},", speaker)
        second = _render(tail, speaker)
        samples = np.concatenate([first, np.zeros(round(pause_s * RATE), np.float32), second])
        yield f"{speaker} {pause_s} s", samples


def _render(text, speaker):
    if not speaker.startswith("espeak:"):
        return speak(text, speaker)
    command = ["espeak-ng", "--stdout", "-s", "155", "-v", speaker.removeprefix("espeak:"), text]
    with wave.open(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(np.float32) / 65536
        return _trim(soxr.resample(samples, file.getframerate(), RATE))


def _trim(samples):
    loud = np.flatnonzero(np.abs(samples) > 0.005)
    return samples[loud[0] : loud[-1] + 1]
