# Four shards as an Indexed Job, then a Job that merges, signs and gates. Replace
# BUILD, and IMAGE with one that holds journeyproof, Chromium, and your project
# with ci.pub in its working folder. The claim "evidence" must be ReadWriteMany.
#
#   kubectl create secret generic journeyproof --from-file=ci.key
#   kubectl apply -f kubernetes.yaml
#   kubectl wait --for=condition=complete --timeout=1h job/journeyproof-shards
#   kubectl patch job/journeyproof-gate -p '{"spec":{"suspend":false}}'
#   kubectl wait --for=condition=complete --timeout=5m job/journeyproof-gate
apiVersion: batch/v1
kind: Job
metadata:
  name: journeyproof-shards
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimit: 0 # a retry would hide the first attempt
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: shard
          image: IMAGE
          env:
            - {name: GIT_SHA, value: "BUILD"}
          command: [sh, -c]
          # Kubernetes counts from 0, and shards from 1. A sealed failure is still evidence.
          args:
            - |
              shard=`expr "$JOB_COMPLETION_INDEX" + 1`
              out="/evidence/$GIT_SHA/shards/$shard"
              test ! -e "$out" || { echo "$out holds an earlier run"; exit 2; }
              journeyproof run --env staging --trials 6 --shard "$shard/4" --out "$out" || test -f "$out/manifest.json"
          volumeMounts:
            - {name: evidence, mountPath: /evidence}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: evidence, persistentVolumeClaim: {claimName: evidence}}
        - {name: shm, emptyDir: {medium: Memory}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: journeyproof-gate
spec:
  suspend: true # until the shards are complete
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: gate
          image: IMAGE
          env:
            - {name: GIT_SHA, value: "BUILD"}
          command: [sh, -c]
          args:
            - |
              out="/evidence/$GIT_SHA/merged"
              journeyproof merge "/evidence/$GIT_SHA/shards" --out "$out" --sign /key/ci.key || test -f "$out/manifest.json" || exit
              journeyproof gate "$out" --key ci.pub --build "$GIT_SHA"
          volumeMounts:
            - {name: evidence, mountPath: /evidence}
            - {name: key, mountPath: /key, readOnly: true}
      volumes:
        - {name: evidence, persistentVolumeClaim: {claimName: evidence}}
        - {name: key, secret: {secretName: journeyproof}}
