// Every test in one process, so that each browser starts once.
import "./answers.test.mjs";
import "./comfort.test.mjs";
import "./comparison.test.mjs";
import "./frame.test.mjs";
import "./history.test.mjs";
import "./labels.test.mjs";
import "./links.test.mjs";
import "./run.test.mjs";
