// The moment that is shown. Each chapter has an equal share of the slider and of the playing time,
// however few its steps, and the result comes one notch after the last.

const PLAY_SECONDS = 8; // for all the chapters, unless that leaves each less than:
const CHAPTER_SECONDS = 4;
const HOLD_SECONDS = 1; // at the end of each

class Timeline {
  // With `isLogarithmic`, play begins slowly, so that a short search beside a long one is seen too.
  constructor(chapters, isLogarithmic, onChange) {
    Object.assign(this, { chapters, isLogarithmic, onChange });
    this.share = Math.max(1, ...chapters.map(({ steps }) => steps)); // notches to a chapter
    this.end = this.share * chapters.length + 1;
    Object.assign(this, { chapter: chapters.length, step: 0, playing: false });
  }

  get isOver() {
    return this.chapter === this.chapters.length;
  }

  get steps() {
    return this.chapters[this.chapter]?.steps ?? 0;
  }

  get notch() {
    return this.isOver ? this.end : Math.round(this.share * (this.chapter + this.step / this.steps));
  }

  // By default, at the chapter's end.
  pauseAt(chapter, step = Infinity) {
    this.chapter = clamp(chapter, 0, this.chapters.length);
    Object.assign(this, { step: chapter < 0 ? 0 : clamp(step, 0, this.steps), playing: false });
    this.onChange();
  }

  pauseAtNotch(notch) {
    const chapter = Math.max(Math.ceil(notch / this.share) - 1, 0);
    this.pauseAt(chapter, Math.round((notch / this.share - chapter) * (this.chapters[chapter]?.steps ?? 0)));
  }

  stepBy(way) {
    const step = this.step + way;
    if (step > this.steps) this.pauseAt(this.chapter + 1, 1);
    else if (step < 1 && this.chapter) this.pauseAt(this.chapter - 1);
    else this.pauseAt(this.chapter, step);
  }

  playOrPause(speed) {
    if (this.playing || !this.chapters.length) return this.pauseAt(this.chapter, this.step);
    if (this.isOver) this.pauseAt(0, 0);
    const [toTime, toStep] = this.isLogarithmic ? [Math.log1p, Math.expm1] : [Number, Number];
    const duration = Math.max(PLAY_SECONDS / this.chapters.length, CHAPTER_SECONDS);
    let [done, held, before] = [toTime(this.step) / toTime(this.steps), 0, performance.now()];
    const turn = (this.playing = {});
    const frame = () => {
      if (this.playing !== turn) return;
      const now = performance.now();
      const seconds = Math.min((now - before) / 1000, HOLD_SECONDS / 4);
      if (done >= 1 && (held += seconds) > HOLD_SECONDS) {
        [this.chapter, done, held] = [this.chapter + 1, 0, 0];
        if (this.isOver) return this.pauseAt(this.chapter);
      }
      [done, before] = [done + (speed() * seconds) / duration, now];
      this.step = Math.round(toStep(Math.min(done, 1) * toTime(this.steps)));
      this.onChange();
      requestAnimationFrame(frame);
    };
    frame();
  }
}
