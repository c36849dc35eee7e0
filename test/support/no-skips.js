/** CI installs every program that the tests use, so a skipped test there means that something went untested. */
module.exports = class NoSkips {
  skipped = [];

  onTestResult(_test, { testResults }) {
    this.skipped.push(...testResults.filter(({ status }) => status === 'pending'));
  }

  onRunComplete() {
    for (const { fullName } of this.skipped) console.error(`Skipped, which fails in CI: ${fullName}`);
  }

  getLastError() {
    return this.skipped.length > 0 ? new Error('Tests were skipped.') : undefined;
  }
};
