// Runs before the app in every tab under test, and tells `settle` when a person would act next.
if (window === top) {
  const DOUBLE_CLICK_MS = 520; // sooner than this, the app takes a press for half of a double click
  const ANSWER_MS = 10_000; // the server ignores a request to redraw a panel that has gone
  let [pressedAt, askedAt] = [-Infinity, -Infinity];

  // A button in a panel that is sliding open would move between mouse down and mouse up.
  const animate = Element.prototype.animate;
  Element.prototype.animate = function (...given) {
    return Object.assign(animate.apply(this, given), { playbackRate: 1000 });
  };

  // The page looks idle from asking for a run until the server's first word, however late that is.
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) {
    askedAt = performance.now();
    this.addEventListener("message", () => (askedAt = -Infinity), { once: true });
    send.call(this, data);
  };

  const notePress = (event) => {
    if (event.target.closest("button, [role=menuitem]")) pressedAt = performance.now();
  };
  addEventListener("click", notePress, true);

  // Counted in looks, not in time, because a busy machine can stall the browser itself.
  const rests = {};
  window.secondsRested = (wait) => {
    const [app, now] = [document.querySelector('[data-testid="stApp"]'), performance.now()];
    const resting =
      app?.dataset.testScriptState === "notRunning" &&
      app.dataset.testConnectionState === "CONNECTED" &&
      now - askedAt > ANSWER_MS &&
      !document.querySelector('[data-testid="stSkeleton"], [data-stale="true"]');
    const looks = (rests[wait] = resting ? [...(rests[wait] ?? []), now] : []);
    return looks.length > 10 && now - pressedAt > DOUBLE_CLICK_MS ? (now - looks[0]) / 1000 : 0;
  };
}
