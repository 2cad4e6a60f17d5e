/** Timing the real window. */

import { Desktop } from "../window/driver.js";

export const MAIN_VIEWS = ["Repositories", "Bug types", "Ensembles", "Divergence"];

/**
 * Runs in the page: the milliseconds from ticking a box until the frame that shows the new figure is over, and the
 * longest of them in which the page could not have answered a click.
 */
function timeRedraw(index) {
  return new Promise((resolve) => {
    const start = performance.now();
    let [last, pause] = [start, 0];
    const tick = () => ([pause, last] = [Math.max(pause, performance.now() - last), performance.now()]);
    const timer = setInterval(tick, 4);
    const finish = () => {
      clearInterval(timer);
      tick();
      resolve({ total: last - start, pause });
    };
    const observer = new MutationObserver(() => {
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(finish));
    });
    observer.observe(document.querySelector(".drawing"), { childList: true });
    document.querySelectorAll(".filter-menu input[type=checkbox]")[index].click();
  });
}

/** Each view gets a new process, so that none of its filters has been computed before. */
export async function timeRedraws(study) {
  const [desktop, times] = [await Desktop.start(), {}];
  try {
    for (const view of ["Overview", ...MAIN_VIEWS]) {
      await desktop.launch(study);
      await desktop.show(view);
      await desktop.click(".filter", "Repos");
      await desktop.click(".filter-menu .checkbox", "repo-20");
      await desktop.click(".filter-menu button", "All but these");
      await desktop.settled();
      times[view] = [];
      for (let index = 18; index > 9; index--) times[view].push(await desktop.run(timeRedraw, index));
    }
  } finally {
    await desktop.stop();
  }
  return times;
}
