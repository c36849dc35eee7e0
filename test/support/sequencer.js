const { default: Sequencer } = require('@jest/test-sequencer');

// Without timings Jest starts the largest files first, which would leave these short, slow ones for last.
const SLOW = /many-iterations|netbox|campaign|long-writes|upgrade\.real/;

module.exports = class SlowFirst extends Sequencer {
  async sort(tests) {
    const isSlow = ({ path }) => Number(SLOW.test(path));
    return (await super.sort(tests)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
};
