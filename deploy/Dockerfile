# From the root of the checkout: docker build --file deploy/Dockerfile .
FROM python:3.11-slim AS build
# On ARM, pytrec-eval-terrier has no wheel and is compiled. The final image gets no compiler.
RUN apt-get update && apt-get install --yes --no-install-recommends g++
WORKDIR /src
COPY . .
RUN python -m venv /opt/formalrun
RUN /opt/formalrun/bin/pip install --no-cache-dir --constraint constraints.txt '.[production]'

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home --home-dir /var/lib/formalrun formalrun
COPY --from=build /opt/formalrun /opt/formalrun
ENV PATH=/opt/formalrun/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    FORMALRUN_DATA_DIR=/var/lib/formalrun \
    FORMALRUN_PRODUCTION=1 \
    FORMALRUN_WEB_HOST=0.0.0.0
USER formalrun
WORKDIR /var/lib/formalrun
EXPOSE 8000
CMD ["formalrun", "web"]
