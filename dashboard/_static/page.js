const SLOW_RATE = 0.25;

for (const card of document.querySelectorAll("article")) {
  const video = card.querySelector("video");

  // A card opens on the moment itself; its first play starts from the run-up.
  let untouched = true;
  video.currentTime = Number(video.dataset.opensAt);
  video.addEventListener("play", () => {
    if (untouched) video.currentTime = 0;
    untouched = false;
  });

  for (const button of card.querySelectorAll("[data-seek]")) {
    button.addEventListener("click", () => {
      untouched = false;
      video.pause();
      video.currentTime = Number(button.dataset.seek);
    });
  }

  card.querySelector("[data-slow]").addEventListener("change", (event) => {
    video.playbackRate = event.target.checked ? SLOW_RATE : 1;
  });
}
