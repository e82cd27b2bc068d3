// Follows a link that MLflow's client printed, such as /mlflow/#/experiments/3/runs/1f0c….

const target = location.hash.match(/^#(\/experiments\/\d+(?:\/runs\/\w+)?)/);
if (target) location.replace(`/mlflow${target[1]}`);
