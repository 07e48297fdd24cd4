from portal.runs.background import process
from portal.runs.models import Job
from portal.runs.performing import perform_here


def run_here(job):
    """Does what a worker would, by the same code."""
    perform_here(Job.objects.filter(pk=job.pk), process)
    job.refresh_from_db()
    return job
